// APPROX_REPORT.
#ifndef APPROX_RUNTIME_HOST_REPORT_H
#define APPROX_RUNTIME_HOST_REPORT_H

#include "Region.h"

#include <list>

namespace approx::host {

/// Stops the program now, not after its run, if the report cannot be written. Returns a path that
/// survives a change of directory, and that no other rank has.
std::string reserveReport(const std::string &Given);

/// The regions must be retired. The path `-` means a table on stderr.
void writeReport(const std::string &Path, const std::list<Region> &Regions);

} // namespace approx::host

#endif
