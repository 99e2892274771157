approx_add_benchmark(lulesh SOURCES Elements.cpp Main.cpp Mesh.cpp Nodes.cpp)
