// Which arrays a file's own `storage` directives will hand each of its kernels. The build makes
// those versions, so a program that runs as written needs no compiler. A wrong guess costs only
// time.
#ifndef APPROX_LLVM_PASSES_STORAGE_FORMATGUESSES_H
#define APPROX_LLVM_PASSES_STORAGE_FORMATGUESSES_H

#include "storage/PointerFlow.h"

#include <map>
#include <set>

namespace approx {

struct FormatGuess {
  /// For each parameter of a kernel, where the host's code shows it.
  std::vector<std::optional<FloatFormat>> Parameters;
  /// For the other pointers, by the last identifier of each listed array.
  std::map<std::string, FloatFormat> Names;

  /// One for each root.
  std::vector<FloatFormat> formatsOf(const PointerFlow &Flow) const;

  bool operator<(const FormatGuess &Other) const {
    return std::tie(Parameters, Names) < std::tie(Other.Parameters, Other.Names);
  }
};

/// Follows the arrays through the host's variables, members and calls. Make it and ask it while the
/// hooks are there.
class FormatGuesser {
public:
  /// With `Configured`, every directive that offers that format is taken to have it.
  explicit FormatGuesser(const llvm::Module &Host, FloatFormat Configured = FloatFormat::AsWritten);

  /// From the calls of a kernel's host version.
  std::set<FormatGuess> guessesFor(const llvm::Function &HostVersion) const;

private:
  /// What holds or gives a pointer: a value, a variable, or a member of all structs of one type.
  using Holder = std::pair<const void *, int64_t>;
  using Formats = std::vector<std::optional<FloatFormat>>;

  std::map<std::string, FloatFormat> Names;
  /// For each holder, the pointers that are stored in it or returned through it.
  std::multimap<Holder, const llvm::Value *> Sources;
  std::multimap<Holder, Holder> Destinations;
  std::map<Holder, FormatSet> Narrow;

  static Holder holderAt(const llvm::Value *Address);
  static Holder holderOf(const llvm::Value *Pointer);
  void markNarrow(const llvm::Value *Pointer, FloatFormat Format);
  void collect(std::vector<const llvm::Value *> Pointers, Formats Known, int Depth,
               std::set<Formats> &Into) const;
};

} // namespace approx

#endif
