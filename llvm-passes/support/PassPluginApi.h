// The interface between LLVM and a plugin with passes, which has moved since LLVM 19.
#ifndef APPROX_LLVM_PASSES_SUPPORT_PASSPLUGINAPI_H
#define APPROX_LLVM_PASSES_SUPPORT_PASSPLUGINAPI_H

#if APPROX_LLVM == 19
#include "llvm/Passes/PassPlugin.h"
#else
#include "llvm/Plugins/PassPlugin.h"
#endif

#endif
