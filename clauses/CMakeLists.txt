add_library(approx-clauses OBJECT Config.cpp Fields.cpp ModelFile.cpp Parser.cpp Words.cpp)
