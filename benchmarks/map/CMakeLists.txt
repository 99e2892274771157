approx_add_benchmark(map SOURCES Map.cpp)
