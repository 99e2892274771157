approx_add_benchmark(triad SOURCES Triad.cpp)
