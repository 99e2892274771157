# The libraries' headers, which may lie in any folder of CMAKE_PREFIX_PATH.

foreach(header nlohmann/json.hpp re2/re2.h toml++/toml.h xxhash.h)
  string(MAKE_C_IDENTIFIER "APPROX_INCLUDE_${header}" folder)
  find_path(${folder} ${header})
  if(NOT ${folder})
    message(FATAL_ERROR "${header} was not found. Run scripts/setup, or add its prefix to CMAKE_PREFIX_PATH.")
  endif()
  include_directories(SYSTEM "${${folder}}")
endforeach()
