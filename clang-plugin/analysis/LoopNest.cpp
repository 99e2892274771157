#include "analysis/LoopNest.h"

#include "ast/CanonicalLoop.h"

#include "clang/AST/StmtCXX.h"

using namespace clang;

namespace approx {
namespace {

bool canPerforate(OMPLoopDirective *Loop, Diagnostics &Diags) {
  if (const auto *Ordered = Loop->getSingleClause<OMPOrderedClause>())
    return Diags.report(Ordered->getBeginLoc(), Diag::CannotPerforate, "'ordered'");
  for (const Expr *Dependent : Loop->finals_conditions())
    if (Dependent)
      return Diags.report(Dependent->getBeginLoc(), Diag::CannotPerforate,
                          "a 'collapse' that is not rectangular");
  const Stmt *Ordered = nullptr;
  forEachNode(Loop->getBody(), [&](Stmt *Node) {
    if (isa<OMPOrderedDirective>(Node))
      Ordered = Node;
  });
  return !Ordered || Diags.report(Ordered->getBeginLoc(), Diag::CannotPerforate, "'ordered'");
}

/// One that OpenMP shares out in the same way each time, among threads or teams that already run.
bool isReproducible(const OMPLoopDirective *Loop) {
  const OpenMPDirectiveKind Kind = kindOf(Loop);
  const auto *Schedule = Loop->getSingleClause<OMPScheduleClause>();
  const auto *Order = Loop->getSingleClause<OMPOrderClause>();
  if (isOpenMPDistributeDirective(Kind))
    return !isOpenMPTeamsDirective(Kind) && Loop->getSingleClause<OMPDistScheduleClause>();
  return !isOpenMPParallelDirective(Kind) &&
         ((Schedule && Schedule->getScheduleKind() == OMPC_SCHEDULE_static) ||
          (Order && Order->getModifier() == OMPC_ORDER_MODIFIER_reproducible));
}

bool hasNoBarrier(const OMPLoopDirective *Loop) {
  return Loop->getSingleClause<OMPNowaitClause>() || isOpenMPDistributeDirective(kindOf(Loop));
}

} // namespace

std::optional<LoopNest> LoopNest::find(const Directive &D, Ancestors Outside,
                                       const LangOptions &Language, Diagnostics &Diags) {
  LoopNest Nest = {Outside, D.Marker->getElse(), {}, {}};
  for (size_t I = Outside.size(); I-- > 0 && !Nest.Wrapper;) {
    Stmt *S = Outside[I];
    if (D.ownsWrapper(S))
      Nest.Wrapper = I;
    else if (isa<ForStmt, CXXForRangeStmt>(S) && !isWrapper(S) && !Nest.Construct)
      Nest.Loops.insert(Nest.Loops.begin(), I);
    else if (!Nest.Construct && isa<OMPLoopDirective>(S))
      Nest.Construct = cast<OMPLoopDirective>(S);
  }
  const unsigned Depth = Nest.Construct ? Nest.Construct->getLoopsNumber() : 1;
  if (!Nest.Wrapper && !Nest.Construct) {
    Diags.report(D.Location, Diag::NeedsLoop);
  } else if (Nest.Loops.size() < Depth) {
    Diags.report(D.Location, Diag::CannotPerforate,
                 "statements between the loops of a 'collapse' whose depth is no literal");
  } else {
    Nest.Loops.truncate(Depth);
    Nest.IsShared =
        Nest.Construct && kindOf(Nest.Construct) != llvm::omp::OMPD_loop &&
        (!Language.OpenMPSimd || isOpenMPSimdDirective(Nest.Construct->getDirectiveKind()));
    return Nest;
  }
  return std::nullopt;
}

Stmt *LoopNest::body() const {
  const bool IsDeeper = llvm::any_of(Outside.drop_front(Loops.back() + 1), isLoop);
  return IsDeeper ? bodyOf(Outside[Loops.back()]) : Region;
}

Ancestors LoopNest::holdersOfBody() const {
  return body() == Region ? Outside : Outside.take_front(Loops.back() + 1);
}

Stmt *LoopNest::whole() const { return cast<ForStmt>(Outside[*Wrapper])->getBody(); }

std::optional<LoopNest::Variables>
LoopNest::perforatedVariables(const Directive &D, const Builder &Build, Diagnostics &Diags) const {
  if (!IsShared && Loops.size() > 1) {
    Diags.report(D.Location, Diag::CannotPerforate,
                 "'collapse' on a construct that Clang runs as a plain loop");
    return std::nullopt;
  }
  if (IsShared && !canPerforate(Construct, Diags))
    return std::nullopt;

  Variables Found;
  for (const size_t Index : Loops) {
    const auto Analysis = CanonicalLoop::analyze(Outside[Index], Build);
    if (const auto *Parts = std::get_if<CanonicalLoop>(&Analysis)) {
      Found.Counters.push_back(Parts->Counter);
    } else if (const auto &Fault = std::get<CanonicalLoop::Fault>(Analysis); !IsShared) {
      Diags.report(Fault.Where, Diag::NotCanonical, Fault.Why);
      return std::nullopt;
    }
  }
  if (Construct)
    for (const auto &List :
         {SmallVector<Expr *>(Construct->counters()), listedIn<OMPLinearClause>(Construct)})
      for (const Expr *Stepped : List)
        Found.Counters.push_back(variableOf(Stepped));
  for (Stmt *Level : Outside.slice(Loops.front(), Loops.back() - Loops.front() + 1)) {
    if (auto *Range = dyn_cast<CXXForRangeStmt>(Level))
      Found.Locals.push_back(Range->getLoopVariable());
    if (auto *Between = dyn_cast<CompoundStmt>(Level))
      for (Stmt *S : Between->body())
        if (auto *Declaration = dyn_cast<DeclStmt>(S))
          for (Decl *Declared : Declaration->decls())
            if (auto *Variable = dyn_cast<VarDecl>(Declared))
              Found.Locals.push_back(Variable);
  }
  return Found;
}

bool LoopNest::mayRelyOnSchedule() const {
  if (!Construct || !isReproducible(Construct))
    return false;
  const auto Team = llvm::find_if(llvm::reverse(Outside), [&](Stmt *S) {
    const auto *Outer = dyn_cast<OMPExecutableDirective>(S);
    return Outer && Outer != Construct &&
           (isOpenMPParallelDirective(Outer->getDirectiveKind()) ||
            isOpenMPTeamsDirective(Outer->getDirectiveKind()));
  });
  // An orphaned loop's neighbours may be in its callers.
  const bool IsOrphaned = Team == Outside.rend();
  bool Relies = IsOrphaned && hasNoBarrier(Construct);
  forEachNode(IsOrphaned ? Outside.front() : *Team, [&](Stmt *Node) {
    const auto *Other = dyn_cast<OMPLoopDirective>(Node);
    Relies |= Other && Other != Construct && isReproducible(Other) &&
              (hasNoBarrier(Other) || hasNoBarrier(Construct));
  });
  return Relies;
}

ArrayRef<const Attr *> LoopNest::hintsOfWrapper() const {
  const auto Above = llvm::find_if_not(llvm::reverse(Outside.take_front(*Wrapper)), isWrapper);
  const auto *Hinted = dyn_cast<AttributedStmt>(*Above);
  return Hinted ? Hinted->getAttrs() : ArrayRef<const Attr *>();
}

bool LoopNest::isKernelLoop(const Builder &Build) const {
  const OpenMPDirectiveKind Kind =
      Construct ? Construct->getDirectiveKind() : llvm::omp::OMPD_unknown;
  return Wrapper && IsShared && isKernelConstruct(whole()->IgnoreContainers()) &&
         ((isOpenMPDistributeDirective(Kind) && isOpenMPParallelDirective(Kind)) ||
          (isOpenMPGenericLoopDirective(Kind) && isOpenMPTeamsDirective(Kind))) &&
         !runsOnDevice(holdersOfWhole(), Build.owner());
}

uint32_t LoopNest::openLaunchNumbers(const Builder &Build) const {
  if (!isKernelLoop(Build))
    return 0;
  uint32_t Open = Descriptor::HasOpenTeams | Descriptor::HasOpenThreads;
  for (Stmt *Level : Outside.drop_front(*Wrapper))
    if (const auto *Own = dyn_cast<OMPExecutableDirective>(Level))
      for (const OMPClause *Clause : Own->clauses()) {
        if (isa<OMPNumTeamsClause>(Clause))
          Open &= ~Descriptor::HasOpenTeams;
        else if (isa<OMPThreadLimitClause, OMPNumThreadsClause, OMPXAttributeClause>(Clause))
          Open &= ~Descriptor::HasOpenThreads;
      }
  return Open;
}

bool LoopNest::allowsEvery(const Directive &D, Diagnostics &Diags) const {
  if (!Construct)
    return true;
  const OpenMPDirectiveKind Kind = kindOf(Construct);
  if (!Wrapper || (!isOpenMPParallelDirective(Kind) && !isOpenMPTeamsDirective(Kind) &&
                   (isOpenMPWorksharingDirective(Kind) || isOpenMPDistributeDirective(Kind))))
    return Diags.report(D.Location, Diag::EveryOnConstruct,
                        "a loop that threads started earlier share; put it above their construct");
  const auto *NoWait = Construct->getSingleClause<OMPNowaitClause>();
  return !NoWait ||
         Diags.report(NoWait->getBeginLoc(), Diag::EveryOnConstruct, "a 'nowait' construct");
}

} // namespace approx
