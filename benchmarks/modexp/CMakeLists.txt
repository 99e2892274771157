find_package(MPI QUIET COMPONENTS C)
find_path(GMP_INCLUDE_DIR gmpxx.h)
find_library(GMP_LIBRARY gmp)
if(NOT MPI_C_FOUND OR NOT GMP_INCLUDE_DIR OR NOT GMP_LIBRARY)
  message(STATUS "Skipping the modexp benchmark: it needs MPI and GMP (Debian: libopenmpi-dev, libgmp-dev)")
  return()
endif()

list(TRANSFORM MPI_C_INCLUDE_DIRS PREPEND -isystem OUTPUT_VARIABLE includes)
separate_arguments(link_flags NATIVE_COMMAND "${MPI_C_LINK_FLAGS}")
# Without the two assumptions, Clang compiles each kernel's body twice.
approx_add_benchmark(modexp SOURCES Main.cpp Power.cpp Rsa.cpp
  FLAGS -fopenmp-assume-no-thread-state -fopenmp-assume-no-nested-parallelism
    -idirafter "${GMP_INCLUDE_DIR}" ${includes} ${MPI_C_COMPILE_OPTIONS} -DOMPI_SKIP_MPICXX -DMPICH_SKIP_MPICXX
  LIBRARIES "${GMP_LIBRARY}" ${link_flags} ${MPI_C_LIBRARIES})
