# The benchmarks are built as a user would build them: by the driver.

set(APPROX_BENCHMARK_ARCH native CACHE STRING "The --offload-arch of the benchmarks")

add_library(benchmark-common STATIC common/Options.cpp)
add_custom_target(benchmarks ALL)

function(approx_add_benchmark name)
  cmake_parse_arguments(PARSE_ARGV 1 ARG "" "" "SOURCES;FLAGS;LIBRARIES")
  set(driver "${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/approx-clang++")
  set(flags -O3 -std=c++17 -fopenmp --offload-arch=${APPROX_BENCHMARK_ARCH} ${APPROX_WARNINGS} ${ARG_FLAGS})
  foreach(source ${ARG_SOURCES})
    set(object "${CMAKE_CURRENT_BINARY_DIR}/${source}.o")
    list(APPEND objects "${object}")
    add_custom_command(OUTPUT "${object}"
      COMMAND "${driver}" ${flags} -I "${PROJECT_SOURCE_DIR}/benchmarks" -MD -MF "${object}.d"
        -c "${CMAKE_CURRENT_SOURCE_DIR}/${source}" -o "${object}"
      DEPENDS ${source} approx-clang ApproxPlugin ApproxPasses approx ${APPROX_BITCODE}
      DEPFILE "${object}.d"
      COMMENT "Compiling ${name}/${source}"
      COMMAND_EXPAND_LISTS VERBATIM)
  endforeach()
  set(program "${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/${name}")
  add_custom_command(OUTPUT "${program}"
    COMMAND "${driver}" ${flags} ${objects} $<TARGET_FILE:benchmark-common> ${ARG_LIBRARIES}
      -o "${program}"
    DEPENDS ${objects} benchmark-common approx-specialize
    COMMENT "Linking ${name}"
    COMMAND_EXPAND_LISTS VERBATIM)
  add_custom_target(benchmark-${name} DEPENDS "${program}")
  add_dependencies(benchmarks benchmark-${name})
endfunction()

add_subdirectory(binomial-options)
add_subdirectory(black-scholes)
add_subdirectory(kmeans)
add_subdirectory(lavamd)
add_subdirectory(leukocyte)
add_subdirectory(lulesh)
add_subdirectory(map)
add_subdirectory(minife)
add_subdirectory(modexp)
add_subdirectory(multiword)
add_subdirectory(qmc)
add_subdirectory(radiation)
add_subdirectory(sparse)
add_subdirectory(triad)
add_subdirectory(wave)
