add_library(approx-clauses OBJECT Config.cpp Fields.cpp Parser.cpp Words.cpp)
