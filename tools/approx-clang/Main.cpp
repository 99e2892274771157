// approx-clang and approx-clang++: Clang, with the plugins, the runtime and the GPU paths added.
#include "Toolchain.h"
#include "Versions.h"
#include "approx/BuildId.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Format.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Program.h"
#include "llvm/Support/xxhash.h"
#include "llvm/TargetParser/Host.h"

#include <cstring>
#include <sys/mman.h>
#include <unistd.h>

using namespace llvm;
using namespace approx;

namespace {

using Arguments = std::vector<std::string>;

constexpr const char *Help =
    R"( with '#pragma approx'. It takes all of Clang's options, and:
  --offload-arch=host    offload to OpenMP's CPU device; 'native' does so where there is no GPU
  -fno-approx            compile the exact program
  -fapprox-auto          leave every kernel and mapped array open to approx-tune, with no directive
  -fapprox-config=FILE   compile as if the configuration's clauses stood in the source
  -Wno-approx-NAME       silence one of its warnings; -Werror=approx-NAME works too
  -fapprox-reference[=F] let a configuration give any 'precision' the format F, as a reference:
                         double_double (the default) or quad_double
  --approx-check         list the targets that work here, and how to get the rest
  --approx-dry-run       print Clang's command line, and stop

)";

constexpr const char *Nvidia = "nvptx64-nvidia-cuda", *Amd = "amdgcn-amd-amdhsa";

ExitOnError OrExit;

/// Clang's usual options whose value is the next argument, which is therefore no input.
constexpr StringLiteral TakeValues[] = {
    "-D",       "-I",           "-L",      "-MF",      "-MQ",    "-MT", "-U",      "-idirafter",
    "-include", "-include-pch", "-iquote", "-isystem", "-mllvm", "-o",  "-target", "-x"};

/// The user's arguments, less those that are ours.
struct Request {
  Arguments ForClang;
  std::vector<std::string> Architectures, References, Warnings;
  std::string FlagsPath, ConfigPath;
  bool Approximates = true, AddsDirectives = false, Checks = false, IsDryRun = false;

  bool has(std::initializer_list<StringRef> Flags) const {
    return any_of(ForClang, [&](StringRef Argument) { return is_contained(Flags, Argument); });
  }

  /// What follows the last argument that starts so.
  StringRef valueOf(StringRef Prefix) const {
    for (StringRef Argument : reverse(ForClang))
      if (Argument.consume_front(Prefix))
        return Argument;
    return "";
  }

  bool wants(StringRef Prefix) const {
    return any_of(Architectures, [&](StringRef Name) { return Name.starts_with(Prefix); });
  }
  bool wantsNvidia() const {
    return wants("sm_") || valueOf("-fopenmp-targets=").contains("nvptx");
  }
  bool wantsAmd() const { return wants("gfx") || valueOf("-fopenmp-targets=").contains("amdgcn"); }

  bool links() const {
    if (has({"-c", "-S", "-E", "-M", "-MM", "-fsyntax-only", "-r", "--precompile", "--analyze",
             "-emit-ast", "--offload-device-only", "c-header", "c++-header", "-xc-header",
             "-xc++-header"}))
      return false;
    StringRef Previous;
    return any_of(ForClang, [&](StringRef Argument) {
      const StringRef Option = std::exchange(Previous, Argument);
      const bool IsValue = Option.starts_with("-X") || is_contained(TakeValues, Option);
      return !IsValue && (Argument == "-" || !Argument.starts_with("-")) &&
             !is_contained({".h", ".hh", ".hpp", ".hxx", ".pch", ".gch"},
                           sys::path::extension(Argument));
    });
  }
};

bool namesOwnWarning(StringRef Argument) {
  if (!Argument.consume_front("-W"))
    return false;
  Argument.consume_front("no-");
  Argument.consume_front("error=");
  return Argument == "approx" || Argument.starts_with("approx-");
}

Request readRequest(ArrayRef<char *> Given) {
  BumpPtrAllocator Storage;
  SmallVector<const char *> All(Given.begin(), Given.end());
  OrExit(cl::ExpansionContext(Storage, cl::TokenizeGNUCommandLine).expandResponseFiles(All));
  Request R;
  bool OptionsEnded = false;
  for (StringRef Argument : All) {
    const bool IsForOneTarget =
        !R.ForClang.empty() && StringRef(R.ForClang.back()).starts_with("-Xopenmp-target");
    // The runtime's library must follow the inputs, so Clang does not get the "--".
    if (OptionsEnded)
      R.ForClang.push_back((Argument.starts_with("-") && Argument != "-" ? "./" : "") +
                           Argument.str());
    else if (Argument == "--")
      OptionsEnded = true;
    else if (namesOwnWarning(Argument))
      R.Warnings.push_back(Argument.drop_front().str());
    else if (Argument.consume_front("-fapprox-config="))
      R.ConfigPath = Argument;
    else if (Argument == "-fapprox" || Argument == "-fno-approx")
      R.Approximates = Argument == "-fapprox";
    else if (Argument == "-fapprox-auto" || Argument == "-fno-approx-auto")
      R.AddsDirectives = Argument == "-fapprox-auto";
    else if (Argument == "-fapprox-reference")
      R.References.emplace_back("double_double");
    else if (Argument.consume_front("-fapprox-reference="))
      R.References.push_back(Argument.str());
    else if (Argument.consume_front("--approx-write-flags="))
      R.FlagsPath = Argument;
    else if (Argument == "--approx-check")
      R.Checks = true;
    else if (Argument == "--approx-dry-run")
      R.IsDryRun = true;
    else if (!IsForOneTarget && Argument.consume_front("--offload-arch="))
      for (const StringRef Name : split(Argument, ','))
        R.Architectures.push_back(Name.str());
    else
      R.ForClang.push_back(Argument.str());
  }
  return R;
}

/// The architectures, with this machine's in place of `native`.
std::vector<std::string> withLocalGpus(ArrayRef<std::string> Names, const Toolchain &Tools) {
  std::vector<std::string> Wanted;
  for (const std::string &Name : Names) {
    const std::vector<std::string> Local = Name == "native" ? Tools.localGpus() : std::vector{Name};
    append_range(Wanted, Local.empty() ? std::vector<std::string>{"host"} : Local);
  }
  return Wanted;
}

void addTargets(const Request &R, const Toolchain &Tools, Arguments &Command) {
  // Clang derives the triples from the architectures, but the CPU device has none.
  if (R.wants("host"))
    Command.push_back("-fopenmp-targets=" + sys::getProcessTriple() +
                      (R.wants("sm_") ? std::string(",") + Nvidia : "") +
                      (R.wants("gfx") ? std::string(",") + Amd : ""));
  for (const std::string &Name : R.Architectures) {
    if (Name != "host" && R.wants("host"))
      Command.push_back(std::string("-Xopenmp-target=") +
                        (StringRef(Name).starts_with("gfx") ? Amd : Nvidia));
    if (Name != "host")
      Command.push_back("--offload-arch=" + Name);
  }

  if (R.wantsNvidia() && !R.has({"-nogpulib"})) {
    Command.push_back("--cuda-path=" + OrExit(findCuda(R.valueOf("--cuda-path="))));
    Command.push_back("--libomptarget-nvptx-bc-path=" +
                      OrExit(Tools.findDeviceRuntime(/*IsAmd=*/false)));
    Command.push_back("-Wno-unknown-cuda-version");
  }
  if (R.wantsAmd() && !R.has({"-nogpulib"}) && R.valueOf("--rocm-device-lib-path=").empty() &&
      R.valueOf("--rocm-path=").empty())
    Command.push_back("--rocm-device-lib-path=" + OrExit(findRocmDeviceLibraries(R.Architectures)));
}

void addConfiguration(const Request &R, const std::string &Own, Arguments &Options) {
  const auto Text = MemoryBuffer::getFile(R.ConfigPath);
  if (!Text)
    OrExit(createStringError("cannot read the configuration '" + R.ConfigPath +
                             "': " + Text.getError().message()));
  append_values(Options, "-fplugin-arg-approx-config=" + R.ConfigPath, "-Xclang",
                "-fdepfile-entry=" + R.ConfigPath);
  if (!R.has({"-E"}))
    return;
  std::string Quoted;
  raw_string_ostream(Quoted).write_escaped(R.ConfigPath);
  append_values(Options, "-D__APPROX_CONFIG_PATH=\"" + Quoted + '"',
                "-D__APPROX_CONFIG_DIGEST=\"" + utohexstr(xxh3_64bits((*Text)->getBuffer())) + '"',
                "-include", Own + "/include/approx/config_stamp.inc");
}

/// What the driver adds to a compilation or a link, wherever the user's arguments stand.
Arguments ownOptions(const Request &R, const Toolchain &Tools, const std::string &Own) {
  Arguments Options = {"--start-no-unused-arguments", "-isystem", Own + "/include"};
  if (sys::fs::exists(Tools.Added + "/include"))
    append_values(Options, "-isystem", Tools.Added + "/include");
  // The CMake package's flags name the plugins already.
  if (R.Approximates && !R.has({"-D_APPROX=1"}))
    append_values(Options, "-D_APPROX=1", "-fplugin=" + Own + "/ApproxPlugin.so",
                  "-fpass-plugin=" + Own + "/ApproxPasses.so",
                  // The passes find narrow arrays, and the variables of `wide`, by their names.
                  "-fno-discard-value-names");
  for (const std::string &Format : R.References) {
    if (Format != "double_double" && Format != "quad_double")
      OrExit(createStringError("-fapprox-reference takes double_double or quad_double, not '" +
                               Format + "'"));
    Options.push_back("-fplugin-arg-approx-" + Format);
  }
  if (R.AddsDirectives)
    Options.emplace_back("-fplugin-arg-approx-auto");
  for (const std::string &Warning : R.Warnings)
    Options.push_back("-fplugin-arg-approx-" + Warning);
  if (R.Approximates && !R.ConfigPath.empty())
    addConfiguration(R, Own, Options);
  addTargets(R, Tools, Options);
  Options.push_back("--end-no-unused-arguments");
  return Options;
}

Arguments ownLinkOptions(const Request &R, const Toolchain &Tools) {
  // An executable exports the whole runtime, so that its libraries share it.
  Arguments Options = {"-Xlinker", "-rpath", "-Xlinker", Tools.Runtimes,
                       "-Wl,--export-dynamic-symbol=*approx_*"};
  if (sys::fs::exists(Tools.Added + "/lib/libomp.so"))
    Options.push_back("-L" + Tools.Added + "/lib");
  if (!R.has({"-fopenmp", "-fopenmp=libomp"}))
    return Options;
  for (const bool IsAmd : {false, true})
    if (LinksDeviceRuntime && (IsAmd ? R.wantsAmd() : R.wantsNvidia()) && !R.has({"-nogpulib"}))
      append_values(Options, std::string("-Xoffload-linker-") + (IsAmd ? Amd : Nvidia),
                    "-L" + OrExit(Tools.findDeviceRuntime(IsAmd)));
  // What was compiled at -O0 stays unoptimized.
  if (MustOptimizeAmdLink && R.wantsAmd() &&
      !is_contained({"2", "3", "fast", "s", "z"}, R.valueOf("-O")))
    Options.push_back("-Wl,--opt-level=O3");
  return Options;
}

Arguments buildCommand(const Request &R, const Toolchain &Tools, const std::string &Own,
                       bool IsCxx) {
  Arguments Command = {Tools.Programs + (IsCxx ? "/clang++" : "/clang")};
  append_range(Command, ownOptions(R, Tools, Own));
  append_range(Command, R.ForClang);
  if (!R.Approximates)
    Command.push_back("-Wno-unknown-pragmas");
  if (!R.links())
    return Command;

  append_values(Command, "-L" + Own, "-lapprox", "-lstdc++", "-lm");
  append_range(Command, ownLinkOptions(R, Tools));
  // LLVM 19 keeps an unloaded library's device code, and would take it for the next one's.
  if (R.has({"-shared"}))
    Command.push_back("-Wl,-z,nodelete");
  else if (R.Approximates)
    Command.push_back("-Wl,-u,__approx_startup");
  return Command;
}

void writeWords(ArrayRef<std::string> Words, raw_ostream &File) {
  interleave(Words, File, [&](StringRef Word) { sys::printArg(File, Word, true); }, "\n");
}

/// Response files with which plain Clang compiles and links as the driver would, for the CMake
/// package.
void writeFlags(const Request &R, const Toolchain &Tools, const std::string &Own) {
  Arguments Words = ownOptions(R, Tools, Own);
  append_range(Words, R.ForClang);
  for (const char *Ending : {".compile", ".link"}) {
    OrExit(writeToOutput(R.FlagsPath + Ending, [&](raw_ostream &File) {
      writeWords(Words, File);
      return Error::success();
    }));
    append_range(Words, ownLinkOptions(R, Tools));
  }
}

/// The file is in memory, and lasts as long as Clang does.
std::string responseFileOf(ArrayRef<std::string> Words) {
  const int Descriptor = memfd_create("arguments", 0);
  raw_fd_ostream File(Descriptor, /*shouldClose=*/false);
  writeWords(Words, File);
  return "@/proc/self/fd/" + itostr(Descriptor);
}

void becomeCommand(Arguments Command) {
  if (!sys::commandLineFitsWithinSystemLimits(Command.front(),
                                              SmallVector<StringRef>(ArrayRef(Command))))
    Command = {Command.front(), responseFileOf(ArrayRef(Command).drop_front())};
  std::vector<char *> Pointers;
  for (const std::string &Word : Command)
    Pointers.push_back(const_cast<char *>(Word.c_str()));
  Pointers.push_back(nullptr);
  execv(Pointers.front(), Pointers.data());
  OrExit(createStringError("cannot run '" + Command.front() + "': " + std::strerror(errno)));
}

void printCheck(const Toolchain &Tools) {
  const auto Row = [](StringRef Target, Expected<std::string> Found) {
    outs() << left_justify(Target, 8)
           << (Found ? "ok, with " + *Found : "missing: " + toString(Found.takeError())) << '\n';
  };
  const auto After = [](Expected<std::string> Needed, auto Find) -> Expected<std::string> {
    if (!Needed)
      return Needed;
    return Find();
  };
  Row("host", After(Tools.findHostRuntime(), [&] { return Tools.Programs + "/clang"; }));
  Row("nvidia", After(Tools.findDeviceRuntime(/*IsAmd=*/false), [] { return findCuda(""); }));
  Row("amd", After(Tools.findDeviceRuntime(/*IsAmd=*/true), [&]() -> Expected<std::string> {
        if (!sys::fs::exists(Tools.Programs + "/ld.lld"))
          return createStringError("install lld-" + Version + ".");
        return findRocmDeviceLibraries({});
      }));
  const std::vector<std::string> Gpus = Tools.localGpus();
  outs() << "native  " << (Gpus.empty() ? "host" : join(Gpus, ",")) << '\n';
}

/// CMake asks clang-scan-deps which modules a file needs, and gives it the compiler's command after
/// a
/// "--". It takes no plugins and only one job.
Arguments scanCommand(ArrayRef<char *> Given, const Toolchain &Tools, const std::string &Own) {
  const auto *Compiler = find(Given, StringRef("--"));
  Arguments Command = {Tools.Programs + "/clang-scan-deps"};
  Command.insert(Command.end(), Given.begin(), Compiler);
  if (Given.end() - Compiler < 2)
    return Command;
  const Request R = readRequest({Compiler + 2, Given.end()});
  append_values(Command, "--",
                Tools.Programs +
                    (sys::path::filename(Compiler[1]).contains("++") ? "/clang++" : "/clang"),
                "-isystem", Own + "/include", "-isystem", Tools.Added + "/include");
  if (R.Approximates)
    Command.push_back("-D_APPROX=1");
  copy_if(R.ForClang, std::back_inserter(Command),
          [](StringRef Argument) { return !Argument.starts_with("-fopenmp-targets="); });
  return Command;
}

} // namespace

int main(int Argc, char **Argv) {
  const StringRef Name = sys::path::filename(Argv[0]);
  OrExit.setBanner((Name + ": error: ").str());
  const std::string Self =
      sys::fs::getMainExecutable(Argv[0], reinterpret_cast<void *>(&readRequest));
  const std::string Own =
      (sys::path::parent_path(sys::path::parent_path(Self)) + "/lib/approx").str();
  const Toolchain Tools = OrExit(Toolchain::find(Own));
  const ArrayRef<char *> Given(Argv + 1, Argv + Argc);
  if (Name == "approx-clang-scan-deps")
    becomeCommand(scanCommand(Given, Tools, Own));
  // CMake takes "approx-" for a cross compiler's prefix, and looks for the archivers under it.
  if (StringRef Tool = Name; Tool.consume_front("approx-") && Tool.starts_with("llvm-")) {
    Arguments Command(Argv, Argv + Argc);
    Command.front() = Tools.Programs + "/" + Tool.str();
    becomeCommand(Command);
  }
  Request R = readRequest(Given);
  R.Architectures = withLocalGpus(R.Architectures, Tools);
  if (R.Checks) {
    printCheck(Tools);
    return 0;
  }
  if (R.has({"--help"}))
    outs() << "Clang " << Version << Help;
  // Build systems read Clang's version from standard output.
  if (R.has({"--version"}))
    errs() << "ApproxOffload " APPROX_VERSION ", build " << BuildId << '\n';

  if (!R.FlagsPath.empty()) {
    writeFlags(R, Tools, Own);
    return 0;
  }
  const Arguments Command = buildCommand(R, Tools, Own, Name.contains("++"));
  if (R.IsDryRun) {
    interleave(Command, outs(), [](StringRef Word) { sys::printArg(outs(), Word, false); }, " ");
    outs() << '\n';
    return 0;
  }
  outs().flush();
  becomeCommand(Command);
}
