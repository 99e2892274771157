# Sets APPROX_LLVM_ROOT and APPROX_LLVM, its major version. It runs before the compilers are chosen.

set(APPROX_LLVM_VERSIONS 19 22)

function(approx_default_llvm result)
  # Under FetchContent, the plugins must load into the outer project's Clang.
  foreach(language C CXX)
    if(CMAKE_${language}_COMPILER_ID STREQUAL "Clang")
      file(REAL_PATH "${CMAKE_${language}_COMPILER}" compiler)
      get_filename_component(prefix "${compiler}/../.." ABSOLUTE)
      string(REGEX MATCH "^[0-9]+" major "${CMAKE_${language}_COMPILER_VERSION}")
      list(APPEND candidates "${prefix}" /usr/lib/llvm-${major})
    endif()
  endforeach()
  foreach(major ${APPROX_LLVM_VERSIONS})
    list(APPEND candidates /usr/lib/llvm-${major})
  endforeach()
  foreach(prefix ${candidates})
    if(EXISTS "${prefix}/bin/clang" AND EXISTS "${prefix}/include/clang/AST/AST.h")
      set(${result} "${prefix}" PARENT_SCOPE)
      return()
    endif()
  endforeach()
  set(${result} /usr/lib/llvm-19 PARENT_SCOPE)
endfunction()

approx_default_llvm(approx_default)
set(APPROX_LLVM_ROOT "${approx_default}" CACHE PATH "The prefix of the LLVM that the plugins load into")

set(approx_llvm_config "${APPROX_LLVM_ROOT}/lib/cmake/llvm/LLVMConfig.cmake")
if(NOT EXISTS "${approx_llvm_config}")
  message(FATAL_ERROR "There is no LLVM under ${APPROX_LLVM_ROOT}. Run scripts/setup, or set APPROX_LLVM_ROOT.")
endif()
# Only read: loading it would need every package that LLVM was built with.
file(READ "${approx_llvm_config}" approx_llvm_config)
string(REGEX MATCH "set\\(LLVM_VERSION_MAJOR ([0-9]+)" _ "${approx_llvm_config}")
set(APPROX_LLVM "${CMAKE_MATCH_1}")
string(REGEX MATCH "set\\(LLVM_ENABLE_RTTI ([A-Za-z01]*)" _ "${approx_llvm_config}")
set(APPROX_LLVM_HAS_RTTI "${CMAKE_MATCH_1}")

if(NOT APPROX_LLVM IN_LIST APPROX_LLVM_VERSIONS)
  list(JOIN APPROX_LLVM_VERSIONS " or " versions)
  message(FATAL_ERROR "ApproxOffload needs LLVM ${versions}, but ${APPROX_LLVM_ROOT} is LLVM ${APPROX_LLVM}. "
    "Run scripts/setup, or set APPROX_LLVM_ROOT.")
endif()
