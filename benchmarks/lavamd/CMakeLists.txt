approx_add_benchmark(lavamd SOURCES Fields.cpp Main.cpp FLAGS -Wno-pass-failed)
