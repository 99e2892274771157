approx_add_benchmark(black-scholes SOURCES Main.cpp Pricing.cpp)
