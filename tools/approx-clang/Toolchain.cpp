#include "Toolchain.h"

#include "Versions.h"
#include "approx/OpenMPAbi.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FileUtilities.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/Program.h"
#include "llvm/TargetParser/Host.h"

using namespace llvm;

namespace approx {
namespace {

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

/// Where scripts/setup puts what it installs from conda-forge.
std::string cacheFolder(StringRef Name) {
  SmallString<128> Cache;
  return sys::path::cache_directory(Cache) ? (Cache + "/approx-offload/" + Name).str() : "";
}

std::string prefixAtBuild(const std::string &Own) {
  const auto Text = MemoryBuffer::getFile(Own + "/llvm-prefix");
  return Text ? (*Text)->getBuffer().rtrim('\n').str() : "";
}

/// Its resources tell the version, without a process to ask.
bool holdsOurClang(const std::string &Root) {
  return !Root.empty() && sys::fs::can_execute(Root + "/bin/clang") &&
         sys::fs::exists(Root + "/lib/clang/" + Version);
}

/// 0 if the folder holds no CUDA.
int cudaMajorVersion(const std::string &Folder) {
  const auto Header = MemoryBuffer::getFile(Folder + "/include/cuda.h");
  if (Folder.empty() || !Header || !sys::fs::exists(Folder + "/bin/ptxas"))
    return 0;
  StringRef Text = (*Header)->getBuffer().split("#define CUDA_VERSION ").second;
  int Number = 0;
  Text.consumeInteger(10, Number);
  return Number / 1000;
}

std::vector<std::string> usualCudaFolders() {
  std::vector<std::string> Folders = {
      variable("CUDA_HOME"), variable("CUDA_PATH"), variable("CONDA_PREFIX"),
      prefixOf(sys::findProgramByName("ptxas")), cacheFolder("cuda12")};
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

Expected<Toolchain> Toolchain::find(const std::string &Own) {
  std::string Root = variable("APPROX_LLVM_PATH");
  for (const std::string &Usual :
       {prefixAtBuild(Own), prefixOf(sys::findProgramByName("clang-" + Version))})
    if (Root.empty() && holdsOurClang(Usual))
      Root = Usual;
  if (Root.empty())
    Root = "/usr/lib/llvm-" + Version;
  if (!holdsOurClang(Root))
    return createStringError("no Clang " + Version + " in '" + Root + "'. Install clang-" +
                             Version + ", clang-tools-" + Version + ", " + OffloadPackage +
                             " and lld-" + Version +
                             ", or set APPROX_LLVM_PATH to the folder that holds bin/clang.");
  // LLVM's own build puts the runtimes in a folder for each target.
  const std::string Libraries = Root + "/lib", OfTarget = Libraries + "/" + sys::getProcessTriple();
  return Toolchain{Root + "/bin", Libraries,
                   sys::fs::exists(OfTarget + "/libomptarget.so") ? OfTarget : Libraries,
                   Own + "/openmp"};
}

Expected<std::string> Toolchain::findHostRuntime() const {
  if (!sys::fs::exists(Runtimes + "/libomptarget.so"))
    return createStringError(Twine("install ") + OffloadPackage + ".");
  if (!sys::fs::exists(Runtimes + "/libomp.so") && !sys::fs::exists(Added + "/lib/libomp.so"))
    return createStringError("install libomp-" + Version + "-dev.");
  return Runtimes;
}

Expected<std::string> Toolchain::findDeviceRuntime(bool IsAmd) const {
  // LLVM 19 has a file for each processor, and Clang says if one is missing.
  if (!LinksDeviceRuntime)
    return Libraries;
  const std::string File = "/" + openmp::deviceLibrary(IsAmd, "");
  for (const std::string &Folder : {Libraries, Added + "/lib"})
    if (sys::fs::exists(Folder + File))
      return sys::path::parent_path(Folder + File).str();
  return createStringError("OpenMP's device runtime '" + Libraries + File +
                           "' is missing. Build it with scripts/complete-openmp, and then "
                           "configure and build ApproxOffload again.");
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
    const int Major = cudaMajorVersion(Folder);
    if (Major > NewestCuda)
      Fault = "'" + Folder + "' is CUDA " + itostr(Major) + ", " + NewerCudaFault;
    else if (Major)
      return Folder;
  }
  return createStringError(Fault + ". " + CudaRemedy);
}

Expected<std::string> findRocmDeviceLibraries(ArrayRef<std::string> Architectures) {
  std::vector<std::string> Needed = {"ocml.bc", RocmAbiLibrary};
  for (StringRef Name : Architectures)
    if (Name.consume_front("gfx"))
      Needed.push_back(("oclc_isa_version_" + Name.split(':').first + ".bc").str());
  std::string Fault = "ROCm's device libraries were not found";
  for (const std::string &Root :
       {variable("ROCM_PATH"), variable("CONDA_PREFIX") + "/lib", std::string("/opt/rocm"),
        std::string("/usr/lib/x86_64-linux-gnu"), cacheFolder("rocm6") + "/lib"}) {
    std::string Folder = Root + "/amdgcn/bitcode";
    const auto Missing = find_if(
        Needed, [&](const std::string &File) { return !sys::fs::exists(Folder + "/" + File); });
    if (Missing == Needed.end())
      return Folder;
    if (Missing != Needed.begin())
      Fault = "ROCm's device libraries in '" + Folder + "' have no " + *Missing;
  }
  return createStringError(Fault + ". Install ROCm 6.4 or conda-forge's rocm-device-libs, or pass "
                                   "--rocm-device-lib-path=DIR.");
}

} // namespace approx
