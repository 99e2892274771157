approx_add_benchmark(binomial-options SOURCES Kernels.cpp Main.cpp Pricing.cpp)
