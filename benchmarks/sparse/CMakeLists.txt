approx_add_benchmark(sparse SOURCES Main.cpp Matrix.cpp Lobpcg.cpp Products.cpp LIBRARIES -ldl)
