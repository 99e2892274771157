approx_add_benchmark(leukocyte SOURCES Detect.cpp Main.cpp Track.cpp Video.cpp)
