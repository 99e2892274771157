approx_add_benchmark(minife SOURCES main.cpp Assembly.cpp Solver.cpp)
