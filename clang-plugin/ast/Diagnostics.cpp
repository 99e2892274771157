#include "ast/Diagnostics.h"

#include "clang/Basic/DiagnosticFrontend.h"
#include "clang/Frontend/CompilerInstance.h"
#include "llvm/Support/FormatVariadic.h"

using namespace clang;

namespace approx {
namespace {

enum class Level { Error, Warning, Passed, Missed };

constexpr struct {
  Level Severity;
  const char *Text, *Flag;
} Table[] = {
#define APPROX_DIAGNOSTIC(Name, Severity, Text) {Level::Severity, Text, ""},
#define APPROX_WARNING(Name, Flag, Text) {Level::Warning, Text, "approx-" Flag},
#include "ast/Diagnostics.def"
};

} // namespace

Diagnostics::Diagnostics(CompilerInstance &Compiler, ArrayRef<std::string> Options)
    : Compiler(Compiler) {
  SmallVector<StringRef> Unknown;
  for (StringRef Name : Options) {
    const StringRef Whole = Name;
    const bool IsOn = !Name.consume_front("no-"), IsAboutErrors = Name.consume_front("error=");
    bool IsKnown = false;
    for (const auto &[Index, Entry] : llvm::enumerate(Table)) {
      if (Entry.Severity != Level::Warning || (Name != Entry.Flag && Name != "approx"))
        continue;
      IsKnown = true;
      (IsAboutErrors ? IsError : IsEnabled)[Diag(Index)] = IsOn;
    }
    if (!IsKnown)
      Unknown.push_back(Whole);
  }
  for (const StringRef Name : Unknown)
    report({}, Diag::UnknownWarning, Name);
}

bool Diagnostics::attempt(StringRef Technique, llvm::function_ref<bool()> Check) {
  FirstError.emplace();
  const bool Passes = Check();
  const auto [Where, Why] = *std::exchange(FirstError, std::nullopt);
  return Passes || (!Why.empty() && report(Where, Diag::NotOffered, Technique, Why));
}

/// Clang 19 lets no plugin add a group. Each warning follows the options and pragmas for Clang's
/// own group for plugins, unless an option names it.
void Diagnostics::warn(SourceLocation Where, Diag Which, StringRef Message, const FixItHint &Fix) {
  DiagnosticsEngine &Engine = Compiler.getDiagnostics();
  DiagnosticsEngine::Level Shown = Engine.getDiagnosticLevel(diag::warn_fe_backend_plugin, Where);
  if (const auto Named = IsEnabled.find(Which);
      Shown == DiagnosticsEngine::Ignored || (Named != IsEnabled.end() && !Named->second))
    return;
  if (const auto Named = IsError.find(Which); Named != IsError.end())
    Shown = Named->second ? DiagnosticsEngine::Error : DiagnosticsEngine::Warning;
  Engine.Report(Where, Engine.getCustomDiagID(Shown, "%0 [%1-W%2]"))
      << Message << (Shown == DiagnosticsEngine::Warning ? "" : "-Werror,")
      << Table[int(Which)].Flag << Fix;
}

bool Diagnostics::report(SourceLocation Where, Diag Which, StringRef First, StringRef Second,
                         const FixItHint &Fix) {
  const auto &[Severity, Text, Flag] = Table[int(Which)];
  const std::string Message = llvm::formatv(Text, First, Second);
  if (FirstError && FirstError->second.empty() && Severity == Level::Error)
    FirstError = {Where, Message};
  // The host is compiled first, and its errors end the build.
  const bool HostSaidIt = Severity != Level::Error && Compiler.getLangOpts().OpenMPIsTargetDevice;
  if (FirstError || HostSaidIt || (HidesWarnings && Severity == Level::Warning) ||
      !Printed.emplace(Where, Which, Message).second)
    return false;

  DiagnosticsEngine &Engine = Compiler.getDiagnostics();
  const CodeGenOptions &Options = Compiler.getCodeGenOpts();
  if (Severity == Level::Error)
    Engine.Report(Where, Engine.getCustomDiagID(DiagnosticsEngine::Error, "%0")) << Message << Fix;
  else if (Severity == Level::Warning)
    warn(Where, Which, Message, Fix);
  else if (Severity == Level::Passed && Options.OptimizationRemark.patternMatches("approx"))
    Engine.Report(Where, diag::remark_fe_backend_optimization_remark)
        << AddFlagValue("approx") << Message;
  else if (Severity == Level::Missed && Options.OptimizationRemarkMissed.patternMatches("approx"))
    Engine.Report(Where, diag::remark_fe_backend_optimization_remark_missed)
        << AddFlagValue("approx") << Message;
  return false;
}

} // namespace approx
