#include "tools/trials/Numbers.h"

#include <cmath>
#include <gtest/gtest.h>
#include <sstream>

namespace {

using Numbers = std::vector<double>;

Numbers table(const std::string &Text, std::string *PassedOver = nullptr) {
  std::istringstream File(Text);
  Numbers Found;
  approx::readTable(File, {[&](double Value) { Found.push_back(Value); },
                           [&](llvm::StringRef Line) {
                             if (PassedOver)
                               *PassedOver += Line.str() + "|";
                           }});
  return Found;
}

TEST(Numbers, ReadsFortran) {
  EXPECT_EQ(table("1.0D+03 -.5d-1 2.5-100 +1.Q2 1.5E+00-2.5E+00"),
            (Numbers{1e3, -0.05, 2.5e-100, 100, 1.5, -2.5}));
  EXPECT_TRUE(std::isnan(table("1.0 ******").back()));
}

TEST(Numbers, PassesOverWords) {
  EXPECT_EQ(table("x2 = 3; date 2024-01-05, 4d 1e 50% (7,8) ends at 9."),
            (Numbers{3, 50, 7, 8, 9}));
  EXPECT_EQ(table("inf 1e999 1e-999 1.5."), (Numbers{HUGE_VAL, HUGE_VAL, 0, 1.5}));
}

TEST(Numbers, TellsAHeaderFromARow) {
  EXPECT_EQ(table("\xEF\xBB\xBFmesh 64,p\r\n\r\n\"1\",2\r\n# 5\r\n3\t4"), (Numbers{1, 2, 3, 4}));
  EXPECT_EQ(table("mass 1\nenergy 2\n"), (Numbers{1, 2}));
  EXPECT_EQ(table("\xEF\xBB\xBF"
                  "1\n2\n"),
            (Numbers{1, 2}));
}

TEST(Numbers, KeepsWhatItPassesOver) {
  std::string Rest;
  EXPECT_EQ(table("Run 20260105\nx y\n1 2\n# note\n3 10.5eV 0x1p+3\n4;0,05\n", &Rest),
            (Numbers{1, 2, 3, 4, 0, 5}));
  EXPECT_EQ(Rest, "Run 20260105|x y|# note|10.5eV 0x1p+3| 0.05|");
}

TEST(Numbers, ReadsALineOfAnyLength) {
  std::string Line;
  for (int I = 0; I < 600000; ++I)
    Line += "12345 ";
  EXPECT_EQ(table(Line), Numbers(600000, 12345));
}

TEST(Numbers, ComparesTextByItsNumbers) {
  EXPECT_EQ(approx::differenceOf("<e>10</e> 3*2eV", "<e>10</e> 3*2.5eV"), 0.25);
  EXPECT_EQ(approx::differenceOf("0x1p+3 1+2i", "0x1p+2 1+2i"), 0.5);
  EXPECT_EQ(approx::differenceOf("PASS", "FAIL"), std::nullopt);
  EXPECT_EQ(approx::differenceOf("1eV", "1eV more"), std::nullopt);
}

} // namespace
