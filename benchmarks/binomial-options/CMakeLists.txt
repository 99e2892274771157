approx_add_benchmark(binomial-options SOURCES Main.cpp Pricing.cpp TimeValue.cpp)
