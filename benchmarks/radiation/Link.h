// Carries a field from one rank's device to the other's.
#ifndef APPROX_BENCHMARKS_RADIATION_LINK_H
#define APPROX_BENCHMARKS_RADIATION_LINK_H

#include "Field.h"
#include "common/Cuda.h"

#include <mpi.h>

namespace radiation {

/// Fields travel through the host, so any MPI and any pair of devices will do. Ranks on one machine
/// share the host's buffer, which saves MPI's copying of it. They must send in turns.
class Link {
public:
  /// Both ranks call this.
  Link(Mesh Grid, int Other, bool MayShare)
      : Other(Other), Device(omp_get_default_device()), Bytes(Grid.cells() * sizeof(double)) {
    MPI_Comm Machine;
    int Neighbours, Unit;
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &Machine);
    MPI_Comm_size(Machine, &Neighbours);
    if (MayShare && Neighbours == 2) {
      MPI_Aint Size = Other ? MPI_Aint(Bytes) : 0;
      MPI_Win_allocate_shared(Size, 1, MPI_INFO_NULL, Machine, &Shared, &Window);
      MPI_Win_shared_query(Window, 0, &Size, &Unit, &Shared);
      MPI_Win_lock_all(MPI_MODE_NOCHECK, Window);
      bench::cuda::lockPages(Shared, Bytes);
    }
    MPI_Comm_free(&Machine);
  }

  ~Link() {
    if (!Shared)
      return;
    bench::cuda::unlockPages(Shared);
    MPI_Win_unlock_all(Window);
    MPI_Win_free(&Window);
  }

  Link(const Link &) = delete;

  void send(const Field &Values) const {
    if (Shared) {
      omp_target_memcpy(Shared, onDevice(Values), Bytes, 0, 0, omp_get_initial_device(), Device);
      MPI_Win_sync(Window);
    } else {
      Values.download();
    }
    MPI_Send(Values.data(), Shared ? 0 : Values.size(), MPI_DOUBLE, Other, 0, MPI_COMM_WORLD);
  }

  void receive(const Field &Values) const {
    MPI_Recv(Values.data(), Values.size(), MPI_DOUBLE, Other, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    if (!Shared)
      return Values.upload();
    MPI_Win_sync(Window);
    omp_target_memcpy(onDevice(Values), Shared, Bytes, 0, 0, Device, omp_get_initial_device());
  }

  /// For ranks that take turns on one device.
  void passTurn() const { MPI_Send(nullptr, 0, MPI_BYTE, Other, TurnTag, MPI_COMM_WORLD); }
  void awaitTurn() const {
    MPI_Recv(nullptr, 0, MPI_BYTE, Other, TurnTag, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  }

private:
  static constexpr int TurnTag = 1;
  int Other, Device;
  size_t Bytes;
  void *Shared = nullptr;
  MPI_Win Window = MPI_WIN_NULL;

  void *onDevice(const Field &Values) const { return omp_get_mapped_ptr(Values.data(), Device); }
};

} // namespace radiation

#endif
