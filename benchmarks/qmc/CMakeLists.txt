approx_add_benchmark(qmc SOURCES Main.cpp Model.cpp Walkers.cpp)
