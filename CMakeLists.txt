cmake_minimum_required(VERSION 3.21)

include(cmake/ChooseLLVM.cmake)
# Under FetchContent, the outer project may have chosen either compiler already.
if(NOT DEFINED CMAKE_C_COMPILER)
  set(CMAKE_C_COMPILER "${APPROX_LLVM_ROOT}/bin/clang")
endif()
if(NOT DEFINED CMAKE_CXX_COMPILER)
  set(CMAKE_CXX_COMPILER "${APPROX_LLVM_ROOT}/bin/clang++")
endif()

project(ApproxOffload VERSION 0.1.0 LANGUAGES C CXX)

option(APPROX_WERROR "Treat warnings as errors" OFF)
option(APPROX_BUILD_BENCHMARKS "Build the benchmarks" ${PROJECT_IS_TOP_LEVEL})
option(APPROX_BUILD_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})

set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)

# The build tree has the layout of an installed one, so the driver finds its files the same way.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
set(APPROX_LIBRARY_DIR "${PROJECT_BINARY_DIR}/lib/approx")
foreach(header approx.h approx/config_stamp.inc approx/multiword.h approx/multiword_math.h approx/multiword_mpi.h
    approx/multiword_integer.h approx/multiword_lanes.h approx/multiword_montgomery.h approx/multiword_power.h
    approx/multiword_vector.h approx/multiword_words.h)
  configure_file(include/${header} "${APPROX_LIBRARY_DIR}/include/${header}" COPYONLY)
endforeach()
install(DIRECTORY "${APPROX_LIBRARY_DIR}/include" DESTINATION lib/approx)

set(APPROX_WARNINGS -Wall -Wextra $<$<BOOL:${APPROX_WERROR}>:-Werror>)
add_compile_options(${APPROX_WARNINGS})
if(NOT CMAKE_BUILD_TYPE)
  # Only the runtime is hot, and LLVM's headers take twice as long at -O2.
  add_compile_options(-O1)
endif()
include_directories(. include)
add_compile_definitions(APPROX_LLVM=${APPROX_LLVM})

include(cmake/Headers.cmake)
include(cmake/LLVM.cmake)
include(cmake/OpenMP.cmake)

file(GLOB_RECURSE generating CONFIGURE_DEPENDS
  clang-plugin/* clauses/* include/* llvm-passes/* runtime/backends/* runtime/device/* tools/approx-specialize/*)
add_custom_command(OUTPUT BuildId.cpp
  COMMAND ${CMAKE_COMMAND} "-DINPUTS=${generating}" -DLLVM=${APPROX_LLVM} -DOUTPUT=BuildId.cpp
    -P "${PROJECT_SOURCE_DIR}/cmake/BuildId.cmake"
  DEPENDS ${generating} COMMENT "Hashing the compiler's sources" VERBATIM)
add_library(approx-build-id OBJECT "${PROJECT_BINARY_DIR}/BuildId.cpp")

add_subdirectory(clauses)
add_subdirectory(runtime)
add_subdirectory(clang-plugin)
add_subdirectory(llvm-passes)
add_subdirectory(tools)

# All that it takes to compile a program.
add_custom_target(approx-toolchain)
add_dependencies(approx-toolchain approx-clang approx-specialize ApproxPlugin ApproxPasses approx)

include(cmake/Package.cmake)

if(APPROX_BUILD_BENCHMARKS)
  add_subdirectory(benchmarks)
endif()
if(APPROX_BUILD_TESTS)
  add_subdirectory(test)
endif()
