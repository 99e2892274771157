#include "host/StampSkew.h"

#include <gtest/gtest.h>

using namespace approx;

namespace {

constexpr uint64_t PageSize = uint64_t(idle::GranuleSize) * idle::GranulesInPage;

uint64_t countSharedPages(const std::vector<idle::Array> &Arrays, const idle::Stamps &Table) {
  std::vector<bool> IsTaken(idle::Stamps::pageOf(Table.GranuleMask) + 1);
  uint64_t Shared = 0;
  for (const idle::Array &A : Arrays)
    for (uint64_t At = A.Begin; At < A.End; At += PageSize) {
      const uint32_t Page = idle::Stamps::pageOf(Table.granuleAt(At));
      Shared += IsTaken[Page];
      IsTaken[Page] = true;
    }
  return Shared;
}

/// Two or three clusters, with gaps between their arrays, fill up to a quarter of the table.
TEST(StampSkewTest, PartsClustersAtAnyDistance) {
  std::mt19937_64 Random(16);
  int Colliding = 0;
  for (int Case = 0; Case < 100; ++Case) {
    const uint32_t Mask = (1U << (20 + Case % 5)) - 1;
    const uint64_t LargestPages = Mask / idle::GranulesInPage / 4 / 18;
    std::vector<idle::Array> Arrays;
    uint64_t At = uint64_t(0x7F) << 40;
    for (int Index = 0; Index < 12 + Case % 2 * 6; ++Index) {
      At += Random() % (Index % 6 ? LargestPages : 1 << 22) * PageSize;
      Arrays.push_back({At, At + (1 + Random() % LargestPages) * PageSize, 0, false});
      At = Arrays.back().End;
    }
    const idle::Stamps Plain = {nullptr, nullptr, Mask, 0};
    const uint64_t Before = countSharedPages(Arrays, Plain);
    EXPECT_EQ(host::sharedBytes(Arrays, Plain), Before * PageSize) << "case " << Case;
    Colliding += Before > 0;
    EXPECT_EQ(countSharedPages(Arrays, {nullptr, nullptr, Mask, host::bestSkew(Arrays, Mask)}), 0U)
        << "case " << Case;
  }
  EXPECT_GT(Colliding, 20);
}

} // namespace
