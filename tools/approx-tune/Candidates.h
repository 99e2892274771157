// From what a program reports of its regions to the spaces that are searched, and from a point back
// to settings.
#ifndef APPROX_TOOLS_APPROX_TUNE_CANDIDATES_H
#define APPROX_TOOLS_APPROX_TUNE_CANDIDATES_H

#include "Settings.h"
#include "Space.h"
#include "tools/trials/Trial.h"

namespace approx::tune {

/// What all the regions with this label offer, less the formats that would change nothing. Each
/// array of an `auto` that some kernel could take narrow has an offer of its own, after the first.
std::vector<Offer> offersOf(const Measurement &Counted, const std::string &Label,
                            llvm::ArrayRef<std::string> Without);

Settings settingsAt(const Point &At, llvm::ArrayRef<RegionSpace> Spaces,
                    llvm::ArrayRef<RegionReport> Regions);

} // namespace approx::tune

#endif
