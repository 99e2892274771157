// Canonical loops without OpenMP, and what jumps and counters mean in them.
// RUN: approx-clang++ -Wall -Wextra -Werror -I %S/../Inputs -O0 -g %s -o %t && %on-and-off %t
// RUN: %cxx -O2 -std=c++20 %s -o %t && %on-and-off %t
#include "Check.h"

#include <string>
#include <vector>

std::string Seen;

void see(long Value) { Seen += std::to_string(Value) + ' '; }

void expect(const char *On, const char *Off) {
  if (Seen != (isOn() ? On : Off))
    fprintf(stderr, "saw %s, not %s\n", Seen.c_str(), isOn() ? On : Off);
  HOLDS(Seen == (isOn() ? On : Off));
  Seen.clear();
}

template <class T> void countDown(T From) {
#pragma approx perfo(small : 2)
  for (T I = From; I > 0; I -= 2)
    see(I);
}

int firstAbove(int Limit) {
#pragma approx perfo(large : 4)
  for (int I = 0; I < 100; ++I)
    if (I > Limit)
      return I;
  return -1;
}

struct Sampler {
  int Step = 3;
  void run() const {
    const auto Body = [&](auto Last) {
#pragma approx perfo(large : Step)
#pragma unroll 2
      for (auto I = 1; Last >= I; I = I + 1)
        see(I);
    };
    Body(7);
  }
};

int main() {
  countDown(9);
  expect("9 7 3 ", "9 7 5 3 1 ");
  countDown(8UL);
  expect("8 6 2 ", "8 6 4 2 ");
  countDown(0);
  expect("", "");
  Sampler().run();
  expect("1 4 7 ", "1 2 3 4 5 6 7 ");
  EITHER(firstAbove(5), 8, 6);

  int I;
#pragma approx perfo(large : 4)
  for (I = 0; I < 10; ++I) {
    if (I == 4)
      continue;
    see(I);
  }
  expect("0 8 ", "0 1 2 3 5 6 7 8 9 ");
  EQUAL(I, 10);

#pragma approx perfo(init : 0.5)
  for (I = 0; I != 10; ++I)
    if (I % 3 == 0 && I > 0)
      break;
  EITHER(I, 6, 3);

#pragma approx perfo(fini : 1)
  for (I = 5; I <= 11; I += 3)
    see(I);
  expect("", "5 8 11 ");
  EQUAL(I, 14);

  const std::vector<int> Values = {10, 11, 12, 13, 14};
#pragma approx perfo(sfinal : 0.5)
  for (const int Value : Values)
    see(Value);
  expect("10 11 12 ", "10 11 12 13 14 ");

#pragma approx perfo(ini : 0.2)
  for (auto At = Values.rbegin(); At < Values.rend(); ++At)
    see(*At);
  expect("13 12 11 10 ", "14 13 12 11 10 ");

  if (Values.size() == 5)
#pragma approx perfo(large : 2)
    for (const int *At = Values.data(); At < Values.data() + 5; At++)
#pragma approx perfo(large : 2)
      for (int J = 0; J < 3; ++J)
        see(*At * 10 + J);
  else
    see(-1);
  expect("100 102 120 122 140 142 ",
         "100 101 102 110 111 112 120 121 122 130 131 132 140 141 142 ");
}
