#ifndef APPROX_CLANG_PLUGIN_AST_DIAGNOSTICS_H
#define APPROX_CLANG_PLUGIN_AST_DIAGNOSTICS_H

#include "clang/Basic/Diagnostic.h"

#include <map>
#include <set>
#include <string>
#include <tuple>

namespace clang {
class CompilerInstance;
} // namespace clang

namespace approx {

enum class Diag {
#define APPROX_DIAGNOSTIC(Name, ...) Name,
#include "ast/Diagnostics.def"
};

/// Prints each diagnostic once, though a file is compiled for the host and for each device, and a
/// template for each instantiation.
class Diagnostics {
public:
  /// `Options` are the -W options that name our warnings, without the "-W".
  Diagnostics(clang::CompilerInstance &Compiler, llvm::ArrayRef<std::string> Options);

  /// Returns false, for a caller that gives up.
  bool report(clang::SourceLocation Where, Diag Which, llvm::StringRef First = "",
              llvm::StringRef Second = "", const clang::FixItHint &Fix = {});

  /// Runs a check without a word to the user. If it fails, a remark says that `auto` does not offer
  /// the technique, with the check's first error as the reason.
  bool attempt(llvm::StringRef Technique, llvm::function_ref<bool()> Check);

  bool HidesWarnings = false;

private:
  clang::CompilerInstance &Compiler;
  /// Set during an attempt.
  std::optional<std::pair<clang::SourceLocation, std::string>> FirstError;
  /// What the options say of each warning that they name.
  std::map<Diag, bool> IsEnabled, IsError;
  std::set<std::tuple<clang::SourceLocation, Diag, std::string>> Printed;

  void warn(clang::SourceLocation Where, Diag Which, llvm::StringRef Message,
            const clang::FixItHint &Fix);
};

} // namespace approx

#endif
