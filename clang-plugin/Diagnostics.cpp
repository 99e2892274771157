#include "Diagnostics.h"

#include "clang/Basic/DiagnosticFrontend.h"
#include "clang/Frontend/CompilerInstance.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace clang;

namespace approx {
namespace {

enum class Level { Error, Warning, Passed, Missed };

constexpr struct {
  Level Severity;
  const char *Text;
} Table[] = {
#define APPROX_DIAGNOSTIC(Name, Severity, Text) {Level::Severity, Text},
#include "Diagnostics.def"
};

} // namespace

bool Diagnostics::quietly(llvm::function_ref<bool()> Check) {
  const llvm::SaveAndRestore Muted(Quiet, true);
  return Check();
}

bool Diagnostics::report(SourceLocation Where, Diag Which, StringRef First, StringRef Second,
                         const FixItHint &Fix) {
  const auto &[Severity, Text] = Table[int(Which)];
  const std::string Message = llvm::formatv(Text, First, Second);
  // The host is compiled first, and its errors end the build.
  const bool HostSaidIt = Severity != Level::Error && Compiler.getLangOpts().OpenMPIsTargetDevice;
  if (Quiet || HostSaidIt || !Printed.emplace(Where, Which, Message).second)
    return false;

  DiagnosticsEngine &Engine = Compiler.getDiagnostics();
  const CodeGenOptions &Options = Compiler.getCodeGenOpts();
  // Unlike a custom diagnostic, Clang's own ones for plugins obey -w, -Werror and -Rpass.
  if (Severity == Level::Error)
    Engine.Report(Where, Engine.getCustomDiagID(DiagnosticsEngine::Error, "%0")) << Message << Fix;
  else if (Severity == Level::Warning)
    Engine.Report(Where, diag::warn_fe_backend_plugin) << Message << Fix;
  else if (Severity == Level::Passed && Options.OptimizationRemark.patternMatches("approx"))
    Engine.Report(Where, diag::remark_fe_backend_optimization_remark)
        << AddFlagValue("approx") << Message;
  else if (Severity == Level::Missed && Options.OptimizationRemarkMissed.patternMatches("approx"))
    Engine.Report(Where, diag::remark_fe_backend_optimization_remark_missed)
        << AddFlagValue("approx") << Message;
  return false;
}

} // namespace approx
