#include "rewrite/Unit.h"

#include "analysis/Constants.h"
#include "analysis/Reals.h"

using namespace clang;

namespace approx {

void Unit::checkNarrowRegions() {
  // The host is compiled first, and has said it.
  if (Sema.getLangOpts().OpenMPIsTargetDevice)
    return;
  for (const NarrowRegion &Own : NarrowRegions) {
    for (const LostConstant &Lost :
         findLostConstants(Own.Body, bitOf(Own.Format), Own.OnlyKernels && !Own.OnDevice,
                           {HaveOwnFormat, Own.Marker}, Sema))
      Lost.report(Diags);
    const RealsSurvey Reals =
        surveyReals(Own.Body, {HaveOwnFormat, Own.Marker}, Sema, Templates::PassOver);
    for (const StringLiteral *Name : Own.Wide)
      if (Reals.LaunchesKernels)
        Diags.report(Name->getBeginLoc(), Diag::WideRoundLaunch);
      else if (!Reals.Computed.count(Name->getString()))
        Diags.report(Name->getBeginLoc(), Diag::WideUnused, Name->getString());
    if (Own.OnDevice || Own.OnlyKernels || !isNarrow(Own.Format))
      continue;
    for (const SourceLocation Loop :
         Reals.LaunchesKernels ? ArrayRef(Reals.RealLoops) : ArrayRef<SourceLocation>())
      Diags.report(Loop, Diag::HostControl, "this loop's condition", "how often it runs");
    for (const SourceLocation Timer : Reals.Timers)
      Diags.report(Timer, Diag::HostControl, "the arithmetic on this timer",
                   "the time that it gives");
  }
}

void Unit::checkOpenCalls() {
  // Checking a call may instantiate a template, whose regions add more.
  for (size_t I = 0; I < OpenCalls.size(); ++I) {
    const OpenCall Open = OpenCalls[I];
    const FunctionDecl *Callee = nullptr;
    if (!Open.Call.Undefined->hasBody(Callee)) {
      Diags.report(Open.Call.Where, Diag::SideEffect, Open.RegionKind, Open.Call.What);
      continue;
    }
    const Builder Build(Sema, Hooks, const_cast<FunctionDecl *>(Callee), Open.Call.Where);
    const Accesses Found = findAccesses({Callee->getBody()}, Build);
    if (!Found.SideEffects.empty())
      Diags.report(Found.SideEffects.front().Where, Diag::SideEffect, Open.RegionKind,
                   Found.SideEffects.front().What);
    for (const Footprint &F : Found.Footprints) {
      const auto *Root = F.From.Path.empty() ? nullptr : dyn_cast<VarDecl>(F.From.Path.front());
      if (Open.ListsWereInferred && Root && Root->hasGlobalStorage())
        Diags.report(Open.Call.Where, Diag::CannotInfer, F.isWritten() ? "out" : "in",
                     "'" + Callee->getNameAsString() + "' uses '" + Root->getNameAsString() +
                         "', but is defined only after the region");
    }
  }
}

} // namespace approx
