#ifndef APPROX_TEST_SOURCE_H
#define APPROX_TEST_SOURCE_H

struct Source {
  explicit Source(double Strength);
  double Strength;
};

#endif
