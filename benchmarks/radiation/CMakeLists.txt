find_package(MPI QUIET COMPONENTS C)
if(NOT MPI_C_FOUND)
  message(STATUS "Skipping the radiation benchmark: no MPI (Debian: libopenmpi-dev, openmpi-bin)")
  return()
endif()

list(TRANSFORM MPI_C_INCLUDE_DIRS PREPEND -isystem OUTPUT_VARIABLE includes)
separate_arguments(link_flags NATIVE_COMMAND "${MPI_C_LINK_FLAGS}")
# Only the C interface is used, so mpi.h need not bring in the C++ bindings.
approx_add_benchmark(radiation SOURCES Main.cpp Gas.cpp Direct.cpp Diffuse.cpp
  FLAGS ${includes} ${MPI_C_COMPILE_OPTIONS} -DOMPI_SKIP_MPICXX -DMPICH_SKIP_MPICXX
  LIBRARIES ${link_flags} ${MPI_C_LIBRARIES})
