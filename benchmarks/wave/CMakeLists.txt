approx_add_benchmark(wave SOURCES Wave.cpp)
