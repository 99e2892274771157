#ifndef APPROX_CLANG_PLUGIN_DIAGNOSTICS_H
#define APPROX_CLANG_PLUGIN_DIAGNOSTICS_H

#include "clang/Basic/Diagnostic.h"

#include <set>
#include <string>
#include <tuple>

namespace clang {
class CompilerInstance;
} // namespace clang

namespace approx {

enum class Diag {
#define APPROX_DIAGNOSTIC(Name, ...) Name,
#include "Diagnostics.def"
};

/// Prints each diagnostic once, though a file is compiled for the host and for each device, and a
/// template for each instantiation.
class Diagnostics {
public:
  explicit Diagnostics(clang::CompilerInstance &Compiler) : Compiler(Compiler) {}

  /// Returns false, for a caller that gives up.
  bool report(clang::SourceLocation Where, Diag Which, llvm::StringRef First = "",
              llvm::StringRef Second = "", const clang::FixItHint &Fix = {});

  /// Runs a check to learn its result, without a word to the user.
  bool quietly(llvm::function_ref<bool()> Check);

private:
  clang::CompilerInstance &Compiler;
  bool Quiet = false;
  std::set<std::tuple<clang::SourceLocation, Diag, std::string>> Printed;
};

} // namespace approx

#endif
