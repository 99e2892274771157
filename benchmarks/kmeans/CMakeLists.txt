approx_add_benchmark(kmeans SOURCES Lloyd.cpp Main.cpp Planted.cpp)
