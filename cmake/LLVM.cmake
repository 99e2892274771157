# approx-llvm: the headers and the shared library of the LLVM that the product runs in.

if(NOT EXISTS "${APPROX_LLVM_ROOT}/include/clang/AST/AST.h")
  message(FATAL_ERROR "No Clang headers under ${APPROX_LLVM_ROOT}. Run scripts/setup.")
endif()
if(NOT EXISTS "${APPROX_LLVM_ROOT}/lib/libLLVM.so")
  message(FATAL_ERROR "${APPROX_LLVM_ROOT} has no lib/libLLVM.so. It must be built with LLVM_LINK_LLVM_DYLIB=ON.")
endif()

# The driver looks there first.
file(CONFIGURE OUTPUT "${APPROX_LIBRARY_DIR}/llvm-prefix" CONTENT "${APPROX_LLVM_ROOT}\n")
install(FILES "${APPROX_LIBRARY_DIR}/llvm-prefix" DESTINATION lib/approx)

if(NOT APPROX_LLVM_HAS_RTTI)
  add_compile_options(-fno-rtti)
endif()

add_library(approx-llvm INTERFACE)
target_include_directories(approx-llvm SYSTEM INTERFACE "${APPROX_LLVM_ROOT}/include")
target_compile_options(approx-llvm INTERFACE -fno-exceptions)
target_link_libraries(approx-llvm INTERFACE "${APPROX_LLVM_ROOT}/lib/libLLVM.so")

# A shared object that Clang loads, with the headers that all its files need compiled once. Clang is
# given NAME.so, which checks its version and then loads NAMECore.so.
function(approx_add_plugin name)
  cmake_parse_arguments(PARSE_ARGV 1 ARG "" "" "SOURCES;HEADERS")
  add_library(${name} SHARED ${ARG_SOURCES} $<TARGET_OBJECTS:approx-build-id>)
  target_include_directories(${name} PUBLIC .)
  target_link_libraries(${name} PRIVATE approx-llvm)
  target_precompile_headers(${name} PRIVATE ${ARG_HEADERS})
  # LLVM's own templates and registries must resolve to the copies in the running compiler.
  set_target_properties(${name} PROPERTIES
    OUTPUT_NAME ${name}Core CXX_VISIBILITY_PRESET default VISIBILITY_INLINES_HIDDEN ON)

  # With the build's id, since ccache hashes this file alone.
  add_library(${name}Loader MODULE "${PROJECT_SOURCE_DIR}/plugin-loader/Loader.cpp" $<TARGET_OBJECTS:approx-build-id>)
  target_include_directories(${name}Loader SYSTEM PRIVATE "${APPROX_LLVM_ROOT}/include")
  target_compile_definitions(${name}Loader PRIVATE APPROX_CORE="${name}Core.so")
  target_link_libraries(${name}Loader PRIVATE ${CMAKE_DL_LIBS})
  set_target_properties(${name}Loader PROPERTIES OUTPUT_NAME ${name})
  add_dependencies(${name} ${name}Loader)

  set_target_properties(${name} ${name}Loader PROPERTIES PREFIX "" LIBRARY_OUTPUT_DIRECTORY "${APPROX_LIBRARY_DIR}")
  install(TARGETS ${name} ${name}Loader DESTINATION lib/approx)
endfunction()

# approx-support: LLVM's support library, static, so that a command starts without loading all of LLVM.
add_library(approx-support INTERFACE)
target_include_directories(approx-support SYSTEM INTERFACE "${APPROX_LLVM_ROOT}/include")
target_compile_definitions(approx-support INTERFACE APPROX_VERSION="${PROJECT_VERSION}")
target_link_libraries(approx-support INTERFACE
  "${APPROX_LLVM_ROOT}/lib/libLLVMTargetParser.a"
  "${APPROX_LLVM_ROOT}/lib/libLLVMSupport.a"
  "${APPROX_LLVM_ROOT}/lib/libLLVMDemangle.a")
