// What a region computes, with all that it calls: a digest, and how much work it is.
#ifndef APPROX_CLANG_PLUGIN_ANALYSIS_WORKLOAD_H
#define APPROX_CLANG_PLUGIN_ANALYSIS_WORKLOAD_H

#include "clang/Sema/Sema.h"

namespace approx {

/// In operations. A loop of unknown length counts as a few dozen rounds.
uint64_t costOf(clang::Stmt *Region, clang::Sema &Sema);

/// Names, comments, layout and directives do not change it. Never 0.
uint64_t digestOf(clang::Stmt *Region, clang::Sema &Sema);

} // namespace approx

#endif
