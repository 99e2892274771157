// All that the product knows of LLVM's OpenMP libraries, and of the code that Clang generates for
// them: names, structs and the positions of arguments. test/abi/ checks it against the toolchain.
#ifndef APPROX_OPENMPABI_H
#define APPROX_OPENMPABI_H

#include <cstddef>
#include <cstdint>
#include <string>

namespace approx::openmp {

// What differs between the versions. APPROX_LLVM is the one that the product is built for.

#if APPROX_LLVM == 19

constexpr const char *OffloadLibrary = "libomptarget.so.19.1";
#define APPROX_ENTRY_SECTION "omp_offloading_entries"
constexpr const char *Parallel = "__kmpc_parallel_51";

/// The device runtime's bitcode, from a `lib` folder.
inline std::string deviceLibrary(bool IsAmd, const std::string &Processor) {
  return (IsAmd ? "libomptarget-amdgpu-" : "libomptarget-nvptx-") + Processor + ".bc";
}

/// `__tgt_offload_entry`: a kernel, or a variable if it has a size.
struct OffloadEntry {
  OffloadEntry(void *Address, const char *Name) : Address(Address), Name(Name) {}

  void *Address;
  const char *Name;
  size_t Size = 0;
  int32_t Flags = 0, Data = 0;
};

#elif APPROX_LLVM == 22

constexpr const char *OffloadLibrary = "libomptarget.so.22.1";
#define APPROX_ENTRY_SECTION "llvm_offload_entries"
constexpr const char *Parallel = "__kmpc_parallel_60";

inline std::string deviceLibrary(bool IsAmd, const std::string & /*Processor*/) {
  return IsAmd ? "amdgcn-amd-amdhsa/libomptarget-amdgpu.bc"
               : "nvptx64-nvidia-cuda/libomptarget-nvptx.bc";
}

struct OffloadEntry {
  OffloadEntry(void *Address, const char *Name) : Address(Address), Name(Name) {}

  uint64_t Reserved = 0;
  /// The kind is OpenMP.
  uint16_t Version = 1, Kind = 1;
  uint32_t Flags = 0;
  void *Address;
  const char *Name;
  uint64_t Size = 0, Data = 0;
  void *Auxiliary = nullptr;
};

#else
#error "APPROX_LLVM must be 19 or 22"
#endif

constexpr const char *EntrySection = APPROX_ENTRY_SECTION;
/// The linker's bounds of that section, or null.
[[gnu::weak, gnu::visibility("hidden")]] extern const OffloadEntry
    FirstEntry[] asm("__start_" APPROX_ENTRY_SECTION);
[[gnu::weak, gnu::visibility("hidden")]] extern const OffloadEntry
    EndOfEntries[] asm("__stop_" APPROX_ENTRY_SECTION);

// The names that Clang makes up.

/// Followed by `<device>_<file>_<function>_l<line>`.
constexpr const char *KernelPrefix = "__omp_offloading_";
/// In the names of a kernel's parts.
constexpr const char *OutlinedInfix = "omp_outlined", *DebugInfix = "_debug__";
/// The host launches a kernel by the address of the variable `.<kernel>.region_id`.
constexpr const char *KernelIdSuffix = ".region_id";
/// libomptarget finds these by the kernel's name. The second refers to the first.
constexpr const char *EnvironmentSuffixes[] = {"_dynamic_environment", "_kernel_environment"};
/// The way to `MaxThreads` in the second. These attributes of a kernel repeat it, after a text.
constexpr unsigned MostThreadsInEnvironment[] = {0, 4};
constexpr const char *ThreadLimitAttributes[][2] = {
    {"omp_target_thread_limit", ""}, {"nvvm.maxntid", ""}, {"amdgpu-flat-work-group-size", "1,"}};
/// Holds the devices' objects in the host's.
constexpr const char *ObjectSection = ".llvm.offloading";
constexpr const char *KernelArgumentsType = "__tgt_kernel_arguments";
/// A device's kernel has one parameter more than the host's version, at the front.
constexpr unsigned HiddenKernelParameters = 1;
/// An outlined region's own parameters come after two thread numbers. In the `for` half of a
/// `distribute parallel for`, the first two are the team's bounds.
constexpr unsigned FirstCapture = 2, TeamLowerBound = 2, TeamUpperBound = 3;

// The libraries' functions and variables.

constexpr const char *ThreadsPrefix = "__kmpc_", *OffloadPrefix = "__tgt_";
constexpr const char *FunctionPrefixes[] = {ThreadsPrefix, OffloadPrefix, "omp_", "ompx_",
                                            "_ZN4ompx"};
/// For `llvm.assume`: OpenMP's optimizer need not fear a function that has these.
constexpr const char *HarmlessAssumptions = "omp_no_openmp,omp_no_parallelism,ompx_no_call_asm";
/// Each image has its own.
constexpr const char *VariablePrefixes[] = {"__omp_rtl_", "__llvm_", "__oclc_"};
/// Ends the names of the shared memory through which a team's main thread passes arguments.
constexpr const char *SharingSpace = "SharedMemVariableSharingSpace",
                     *SharingSpacePointer = "SharedMemVariableSharingSpacePtr";

constexpr const char *ForkCall = "__kmpc_fork_call", *ForkTeams = "__kmpc_fork_teams",
                     *ForkCallIf = "__kmpc_fork_call_if";
/// Its captures follow.
constexpr unsigned ForkedRegion = 2;
/// Of `Parallel`, which starts a region on a GPU.
constexpr unsigned ParallelRegion = 5, ParallelCaptures = 7;
constexpr const char *TaskAllocationSuffix = "task_alloc";
constexpr const char *AllocateShared = "__kmpc_alloc_shared", *FreeShared = "__kmpc_free_shared";
constexpr const char *BeginSharing = "__kmpc_begin_sharing_variables",
                     *GetShared = "__kmpc_get_shared_variables";
constexpr const char *HostReduce = "__kmpc_reduce", *ReduceInfix = "reduce";
constexpr const char *ThreadsInBlock = "__kmpc_get_hardware_num_threads_in_block";
constexpr const char *ThreadNumber = "__kmpc_global_thread_num", *TaskWait = "__kmpc_omp_taskwait";

/// Each is followed by the counter's type.
constexpr const char *ForStaticInit = "__kmpc_for_static_init",
                     *DistributeStaticInit = "__kmpc_distribute_static_init";
namespace static_init {
enum Argument : unsigned { Schedule = 2, IsLast, Lower, Upper, Stride, Increment, Chunk };
} // namespace static_init

constexpr const char *TargetPrefix = "__tgt_target", *LaunchKernel = "__tgt_target_kernel";
constexpr unsigned LaunchTeams = 2, LaunchId = 4;
/// Of those that copy and that clear.
constexpr const char *MemoryRoutinePrefix = "omp_target_mem";
/// Returns OMP_TARGET_OFFLOAD, of which 0 is `disabled`. The devices are counted all the same.
constexpr const char *OffloadPolicy = "__kmpc_get_target_offload";
constexpr const char *RegisterImages = "__tgt_register_lib";
/// An environment variable, with which every `AttachOnly` entry counts as `Always`.
constexpr const char *AlwaysAttachVariable = "LIBOMPTARGET_TREAT_ATTACH_AUTO_AS_ALWAYS";

/// X(function, step, whether it is `nowait`). The `nowait` forms have four more parameters, which
/// they ignore: the task round the call has the dependences.
#define APPROX_DATA_ENTRY_POINTS(X)                                                                \
  X(__tgt_target_data_begin_mapper, Begin, false)                                                  \
  X(__tgt_target_data_begin_nowait_mapper, Begin, true)                                            \
  X(__tgt_target_data_end_mapper, End, false)                                                      \
  X(__tgt_target_data_end_nowait_mapper, End, true)                                                \
  X(__tgt_target_data_update_mapper, Update, false)                                                \
  X(__tgt_target_data_update_nowait_mapper, Update, true)
constexpr const char *DataBegin = "__tgt_target_data_begin_mapper";
constexpr unsigned DataBases = 3, DataTypes = 6;

// Their structs.

enum MapType : int64_t {
  To = 0x1,
  From = 0x2,
  Always = 0x4,
  Delete = 0x8,
  /// The base is the address of a pointer, which is attached to the mapped object.
  Attach = 0x10,
  Parameter = 0x20,
  /// `use_device_ptr`.
  Return = 0x40,
  Private = 0x80,
  Literal = 0x100,
  Close = 0x400,
  Present = 0x1000,
  /// `ompx_hold`, whose references are counted apart.
  Hold = 0x2000,
  /// Clang 22 has this in place of `Attach`. The entry maps nothing: its base is the address of a
  /// pointer, which is attached if it or its target is newly mapped, or with `Always`.
  AttachOnly = 0x4000,
  Strided = int64_t(1) << 44,
};

/// A construct's map clauses.
struct Maps {
  int32_t Count;
  void **Bases, **Pointers;
  int64_t *Sizes, *Types;
  void **Names, **Mappers;

  /// The entry that this one is a member of, or -1.
  int parentOf(int Entry) const { return int(uint64_t(Types[Entry]) >> 48) - 1; }
  /// The value of the program's pointer, which the mapped section may start after.
  char *baseOf(int Entry) const {
    return static_cast<char *>(Types[Entry] & Attach ? *static_cast<void **>(Bases[Entry])
                                                     : Bases[Entry]);
  }
  bool hasMappers() const {
    for (int Entry = 0; Mappers && Entry < Count; ++Entry)
      if (Mappers[Entry])
        return true;
    return false;
  }
  /// False for a value, a private copy or a mere attachment.
  bool isMapped(int Entry) const { return !(Types[Entry] & (Literal | Private | AttachOnly)); }
  /// Whether the pointer at the entry's base is sure to be attached.
  bool attaches(int Entry) const {
    return Types[Entry] & Attach ||
           (Types[Entry] & AttachOnly && Types[Entry] & (Always | Private));
  }
};

/// How many references OpenMP holds to a mapping. It tells nobody, so the runtime counts along.
struct References {
  int64_t Dynamic = 0, Held = 0;

  void add(int64_t Type) { ++(Type & Hold ? Held : Dynamic); }
  void drop(int64_t Type) {
    int64_t &Count = Type & Hold ? Held : Dynamic;
    Count = Type & Delete || !Count ? 0 : Count - 1;
  }
  explicit operator bool() const { return Dynamic || Held; }
};

/// `KernelArgsTy`.
struct KernelArguments {
  static constexpr uint32_t CurrentVersion = 3;

  uint32_t Version, Count;
  void **Bases, **Pointers;
  int64_t *Sizes, *Types;
  void **Names, **Mappers;
  uint64_t TripCount;
  uint64_t NoWait : 1, OtherFlags : 63;
  /// 0 where the program does not say.
  uint32_t Teams[3], Threads[3];
  uint32_t SharedBytes;

  Maps maps() const { return {int32_t(Count), Bases, Pointers, Sizes, Types, Names, Mappers}; }
};

/// `__tgt_device_image`.
struct DeviceImage {
  const char *Begin, *End;
  OffloadEntry *EntriesBegin, *EntriesEnd;
};

/// `__tgt_bin_desc`.
struct ImageList {
  int32_t Count;
  DeviceImage *Images;
  OffloadEntry *EntriesBegin, *EntriesEnd;
};

} // namespace approx::openmp

#endif
