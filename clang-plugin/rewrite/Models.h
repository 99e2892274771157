// The file that a written `memo(model)` names.
#ifndef APPROX_CLANG_PLUGIN_REWRITE_MODELS_H
#define APPROX_CLANG_PLUGIN_REWRITE_MODELS_H

#include "rewrite/Unit.h"

namespace approx {

/// As `DescriptorText::Network`. Reports a file that is missing or does not fit the region's
/// `Code`, and then returns an empty text.
std::string readNetwork(const Directive &D, uint64_t Code, Unit &File);

} // namespace approx

#endif
