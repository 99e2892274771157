# Defines ApproxOffload::approx, for an installed tree or a build tree under `root`.
#
# A target that links it gets the plugins, the runtime and OpenMP offload to APPROX_OFFLOAD_ARCH. Its
# compiler is the Clang whose major version is `llvm`, or approx-clang itself.
function(approx_define_target root llvm)
  set(APPROX_OFFLOAD_ARCH native CACHE STRING "GPUs such as sm_90;gfx90a, or host, or native")
  foreach(language C CXX)
    if(CMAKE_${language}_COMPILER_LOADED AND NOT (CMAKE_${language}_COMPILER_ID STREQUAL "Clang"
        AND CMAKE_${language}_COMPILER_VERSION MATCHES "^${llvm}\\."))
      message(FATAL_ERROR "ApproxOffload loads into Clang ${llvm}, but the ${language} compiler is "
        "${CMAKE_${language}_COMPILER}. Configure a new build folder with CC=clang-${llvm} CXX=clang++-${llvm}.")
    endif()
  endforeach()

  # The driver knows the flags. It writes them into response files as the build starts, since under
  # FetchContent it does not exist before.
  list(JOIN APPROX_OFFLOAD_ARCH "," architectures)
  string(MD5 variant "${root} ${architectures}")
  set(flags "${CMAKE_BINARY_DIR}/approx-${variant}")
  if(NOT TARGET approx-flags)
    add_custom_command(OUTPUT "${flags}.compile" "${flags}.link"
      COMMAND "${root}/bin/approx-clang" -fopenmp --offload-arch=${architectures} "--approx-write-flags=${flags}"
      DEPENDS "${root}/bin/approx-clang" ${ARGN}
      VERBATIM)
    add_custom_target(approx-flags DEPENDS "${flags}.compile" "${flags}.link")
  endif()

  add_library(ApproxOffload::approx INTERFACE IMPORTED GLOBAL)
  add_dependencies(ApproxOffload::approx approx-flags)
  set(is_executable "$<STREQUAL:$<TARGET_PROPERTY:TYPE>,EXECUTABLE>")
  target_compile_options(ApproxOffload::approx INTERFACE "$<$<COMPILE_LANGUAGE:C,CXX>:@${flags}.compile>")
  target_link_options(ApproxOffload::approx INTERFACE "@${flags}.link"
    "$<IF:${is_executable},LINKER:-u$<COMMA>__approx_startup,LINKER:-z$<COMMA>nodelete>")
  target_link_libraries(ApproxOffload::approx INTERFACE "${root}/lib/approx/libapprox.a" stdc++ m)
endfunction()
