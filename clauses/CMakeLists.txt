add_library(approx-clauses OBJECT Fields.cpp Parser.cpp Words.cpp)
