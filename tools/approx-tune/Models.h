// From the samples that a run has left to models' files, and those of a winner to their place.
#ifndef APPROX_TOOLS_APPROX_TUNE_MODELS_H
#define APPROX_TOOLS_APPROX_TUNE_MODELS_H

#include "Settings.h"

#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/Support/Error.h"

namespace approx::tune {

struct ModelRequest {
  std::string Label;
  uint64_t Code;
  double Accuracy, Seconds;
};

/// Those that an earlier tuning left in the folder, the most accurate first.
std::vector<std::string> modelsIn(const std::string &Folder, const std::string &Label);

/// Whether some input had one value in all the samples, so that any other runs exact.
bool hasFixedInput(const std::string &Path);

/// Fits to the samples in the folder, leaves the models there, and says what it found.
llvm::Error fitModels(const std::string &Folder, const ModelRequest &Wanted);

/// The clauses, with any model's path changed.
std::string withModelPath(llvm::StringRef Clauses,
                          llvm::function_ref<std::string(const std::string &)> Change);

/// Copies the models beside the configuration, and names the copies in their place.
llvm::Error keepModels(Settings &Winner, const std::string &Configuration);

} // namespace approx::tune

#endif
