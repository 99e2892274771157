#include "Profile.h"

#include "Bounds.h"

#include "llvm/Support/FormatVariadic.h"

#include <chrono>

using namespace llvm;

namespace approx {
namespace {

/// For OpenMP's CPU device, and as a guess for any other that does not tell its own.
double hostBandwidth() {
  constexpr size_t Size = 32 << 20;
  std::vector<char> From(Size, 1), To(Size, 2);
  const auto Start = std::chrono::steady_clock::now();
  std::copy(From.begin(), From.end(), To.begin());
  return (1 + To.back()) * Size /
         std::chrono::duration<double>(std::chrono::steady_clock::now() - Start).count();
}

/// An estimate: it takes each launch to pass once over the arrays that it is given.
std::string limitOf(const Activity &Part, double Bandwidth) {
  constexpr double ShortLaunch = 15e-6, BusyMemory = 0.3;
  if (!Part.IsKernel)
    return "transfer";
  if (!Part.Launches || Part.Seconds < ShortLaunch * double(Part.Launches))
    return "latency";
  return Part.Bytes / Part.Seconds > BusyMemory * Bandwidth ? "memory" : "arithmetic";
}

} // namespace

std::vector<ProfileRow> profileOf(const Observed &Seen) {
  constexpr double LeastShare = 0.001;
  const double Total = Seen.seconds(true), OfKernels = Seen.seconds(false),
               Bandwidth = Seen.Bandwidth ? Seen.Bandwidth : hostBandwidth();
  std::vector<ProfileRow> Rows;
  for (const Activity &Part : Seen.Parts)
    if (Part.Seconds > LeastShare * (Part.IsKernel ? OfKernels : Total))
      Rows.push_back({Part.Regions.empty()
                          ? Part.Title
                          : Part.Regions.front().Label + " in " +
                                StringRef(Part.Title).rsplit(':').first.split('(').first.str(),
                      Part.Seconds, Part.Seconds / Total, Part.Launches, limitOf(Part, Bandwidth)});
  sort(Rows, [](const ProfileRow &A, const ProfileRow &B) { return A.Seconds > B.Seconds; });
  return Rows;
}

void printProfile(const Observed &Seen, raw_ostream &Out) {
  if (!(Seen.seconds(true) > 0))
    return;
  Out << formatv("The exact run has {0:f3} ms of kernels and {1:f3} ms of transfers, by the {2}'s "
                 "clock.\n",
                 1e3 * Seen.seconds(false), 1e3 * (Seen.seconds(true) - Seen.seconds(false)),
                 Seen.HasDeviceClock ? "device" : "host")
      << "   share  launches  bound by    gain at most\n";
  for (const ProfileRow &Row : profileOf(Seen))
    Out << formatv("  {0,6}  {1,8}  {2,-10}  {3,11:f2}x  {4}\n", percent(Row.Share),
                   Row.Launches ? std::to_string(Row.Launches) : "", Row.Limit, Row.mostGain(),
                   Row.Title);
}

} // namespace approx
