#include "Toolchain.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FileUtilities.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/Program.h"

using namespace llvm;

namespace approx {
namespace {

/// From CUDA 13 on, a cubin has a header that LLVM 19's offload runtime does not recognize.
constexpr int NewestCuda = 12;

constexpr const char *CudaRemedy =
    "Install CUDA 12's tools, which also work under a newer driver:\n"
    "  micromamba create -p DIR -c conda-forge 'cuda-nvcc-tools=12.*' 'cuda-nvvm-impl=12.*' "
    "'cuda-cudart-dev=12.*'\n"
    "  ln -s targets/x86_64-linux/include DIR/include\n"
    "and pass --cuda-path=DIR, or set APPROX_CUDA_PATH=DIR.";

std::string variable(StringRef Name) { return sys::Process::GetEnv(Name).value_or(""); }

/// The folder above the one that the program really lies in.
std::string prefixOf(const ErrorOr<std::string> &Program) {
  SmallString<128> Real;
  if (!Program || sys::fs::real_path(*Program, Real))
    return "";
  return sys::path::parent_path(sys::path::parent_path(Real)).str();
}

/// 0 if the folder holds no CUDA.
int cudaMajorVersion(const std::string &Folder) {
  const auto Header = MemoryBuffer::getFile(Folder + "/include/cuda.h");
  if (Folder.empty() || !Header || !sys::fs::exists(Folder + "/bin/ptxas"))
    return 0;
  StringRef Text = (*Header)->getBuffer().split("#define CUDA_VERSION ").second;
  int Version = 0;
  Text.consumeInteger(10, Version);
  return Version / 1000;
}

std::vector<std::string> usualCudaFolders() {
  std::vector<std::string> Folders = {variable("CUDA_HOME"), variable("CUDA_PATH"),
                                      variable("CONDA_PREFIX"),
                                      prefixOf(sys::findProgramByName("ptxas"))};
  // Where scripts/setup puts it.
  if (SmallString<128> Cache; sys::path::cache_directory(Cache))
    Folders.push_back((Cache + "/approx-offload/cuda12").str());
  for (const char *Parent : {"/usr/local", "/opt", "/usr/lib"}) {
    const size_t First = Folders.size();
    std::error_code Fault;
    for (sys::fs::directory_iterator Entry(Parent, Fault), End; !Fault && Entry != End;
         Entry.increment(Fault))
      if (sys::path::filename(Entry->path()).starts_with("cuda"))
        Folders.push_back(Entry->path());
    std::sort(Folders.begin() + First, Folders.end(), std::greater());
  }
  return Folders;
}

} // namespace

Expected<Toolchain> Toolchain::find() {
  std::string Root = variable("APPROX_LLVM_PATH");
  if (Root.empty())
    Root = prefixOf(sys::findProgramByName("clang-19"));
  if (Root.empty())
    Root = "/usr/lib/llvm-19";
  if (!sys::fs::can_execute(Root + "/bin/clang"))
    return createStringError(
        "no Clang 19 in '" + Root +
        "'. Install clang-19, clang-tools-19, libomp-19-dev and lld-19, or set "
        "APPROX_LLVM_PATH to the folder that holds bin/clang.");
  return Toolchain{Root + "/bin", Root + "/lib"};
}

std::vector<std::string> Toolchain::localGpus() const {
  std::vector<std::string> Found;
  for (const char *Name : {"/nvptx-arch", "/amdgpu-arch"}) {
    SmallString<128> Answer;
    if (sys::fs::createTemporaryFile("approx-arch", "txt", Answer))
      continue;
    const FileRemover Remove(Answer);
    const std::string Program = Programs + Name;
    if (sys::ExecuteAndWait(Program, {Program}, std::nullopt,
                            {StringRef(), Answer.str(), StringRef()}))
      continue;
    if (const auto Text = MemoryBuffer::getFile(Answer))
      for (const StringRef Line : split((*Text)->getBuffer(), '\n'))
        if (!Line.empty() && !is_contained(Found, Line))
          Found.push_back(Line.str());
  }
  return Found;
}

Expected<std::string> findCuda(StringRef Given) {
  const std::string Chosen = Given.empty() ? variable("APPROX_CUDA_PATH") : Given.str();
  std::string Fault =
      Chosen.empty() ? "no CUDA toolkit was found" : "'" + Chosen + "' holds no CUDA toolkit";
  for (const std::string &Folder : Chosen.empty() ? usualCudaFolders() : std::vector{Chosen}) {
    const int Version = cudaMajorVersion(Folder);
    if (Version > NewestCuda)
      Fault = "'" + Folder + "' is CUDA " + itostr(Version) +
              ", and a program that LLVM 19 builds with it crashes at its start";
    else if (Version)
      return Folder;
  }
  return createStringError(Fault + ". " + CudaRemedy);
}

Expected<std::string> findRocmDeviceLibraries() {
  for (const std::string &Root :
       {variable("ROCM_PATH"), variable("CONDA_PREFIX") + "/lib", std::string("/opt/rocm"),
        std::string("/usr/lib/x86_64-linux-gnu")})
    if (sys::fs::exists(Root + "/amdgcn/bitcode/ocml.bc"))
      return Root + "/amdgcn/bitcode";
  return createStringError("ROCm's device libraries were not found. Install rocm-device-libs, or "
                           "pass --rocm-device-lib-path=DIR.");
}

} // namespace approx
