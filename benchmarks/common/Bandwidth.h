// The yardstick of the kernels that memory bounds: a copy within the device.
#ifndef APPROX_BENCHMARKS_BANDWIDTH_H
#define APPROX_BENCHMARKS_BANDWIDTH_H

#include <cstddef>
#include <omp.h>

namespace bench {

/// In bytes read plus bytes written, each second.
inline double copyBandwidth(size_t Bytes) {
  constexpr int Copies = 20;
  const int Device = omp_get_default_device();
  void *From = omp_target_alloc(Bytes, Device), *To = omp_target_alloc(Bytes, Device);
  omp_target_memcpy(From, To, Bytes, 0, 0, Device, Device);
  const double Start = omp_get_wtime();
  for (int I = 0; I < Copies; ++I)
    omp_target_memcpy(To, From, Bytes, 0, 0, Device, Device);
  const double Seconds = omp_get_wtime() - Start;
  omp_target_free(From, Device);
  omp_target_free(To, Device);
  return 2.0 * double(Bytes) * Copies / Seconds;
}

} // namespace bench

#endif
