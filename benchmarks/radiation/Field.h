// One value for each cell, mapped to a device for as long as the object lives.
#ifndef APPROX_BENCHMARKS_RADIATION_FIELD_H
#define APPROX_BENCHMARKS_RADIATION_FIELD_H

#include "Model.h"

#include <new>
#include <omp.h>

namespace radiation {

/// Belongs to the default device of the thread that makes it, and may then be copied by any thread.
/// The host's copy is page-locked, so that transfers run at the bus's full rate.
class Field {
public:
  explicit Field(Mesh Grid)
      : Count(Grid.cells()), Device(omp_get_default_device()),
        Values(static_cast<double *>(
            omp_alloc(Count * sizeof(double), llvm_omp_target_host_mem_alloc))) {
    double *Host = Values;
    if (!Host)
      throw std::bad_alloc();
#pragma omp target enter data map(alloc : Host[0 : Count]) device(Device)
  }

  ~Field() {
    double *Host = Values;
#pragma omp target exit data map(delete : Host[0 : Count]) device(Device)
    omp_free(Host, llvm_omp_target_host_mem_alloc);
  }

  Field(const Field &) = delete;
  Field &operator=(const Field &) = delete;

  int size() const { return Count; }
  double *data() const { return Values; }
  double &operator[](int Index) const { return Values[Index]; }

  void upload() const {
    [[maybe_unused]] double *Host = Values;
#pragma omp target update to(Host[0 : Count]) device(Device)
  }

  void download() const {
    [[maybe_unused]] double *Host = Values;
#pragma omp target update from(Host[0 : Count]) device(Device)
  }

private:
  int Count, Device;
  double *Values;
};

} // namespace radiation

#endif
