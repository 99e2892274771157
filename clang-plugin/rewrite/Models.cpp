#include "rewrite/Models.h"

#include "llvm/Support/FileSystem.h"

namespace approx {

std::string readNetwork(const Directive &D, uint64_t Code, Unit &File) {
  if (!llvm::sys::fs::exists(D.ModelPath)) {
    File.Diags.report(D.Location, Diag::MissingModel, D.ModelPath);
    return "";
  }
  ModelFile Model;
  Fault Failed = Model.read(D.ModelPath);
  // A program reports the digest of its host code, and macros may give a device other code.
  if (!Failed && !File.Sema.getLangOpts().OpenMPIsTargetDevice)
    Failed = Model.checkFits(D.Name, Code);
  if (Failed)
    File.Diags.report(D.Location, Diag::BadClause, *Failed);
  return Failed ? "" : hexOf(Model.Network);
}

} // namespace approx
