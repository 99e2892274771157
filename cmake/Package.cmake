# What other projects see: the CMake package, the same target for FetchContent, and the .deb.

include(CMakePackageConfigHelpers)
write_basic_package_version_file(ApproxOffloadConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
configure_file(cmake/ApproxOffloadConfig.cmake.in ApproxOffloadConfig.cmake @ONLY)
install(FILES "${PROJECT_BINARY_DIR}/ApproxOffloadConfig.cmake" cmake/ApproxOffloadTargets.cmake
  "${PROJECT_BINARY_DIR}/ApproxOffloadConfigVersion.cmake" DESTINATION lib/cmake/ApproxOffload)
install(FILES README.md LICENSE DESTINATION share/doc/approx-offload)
install(DIRECTORY docs examples DESTINATION share/doc/approx-offload)

if(NOT PROJECT_IS_TOP_LEVEL)
  include(cmake/ApproxOffloadTargets.cmake)
  approx_define_target("${PROJECT_BINARY_DIR}" ${APPROX_LLVM}
    approx-clang approx-specialize ApproxPlugin ApproxPasses approx)
  return()
endif()

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_NAME approx-offload)
set(CPACK_PACKAGE_CONTACT "The ApproxOffload project")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Approximate computing for OpenMP-offload C and C++")
set(CPACK_PACKAGE_DESCRIPTION "Compiles '#pragma approx' with stock Clang ${APPROX_LLVM}, and measures and tunes the result.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# What is run, and so cannot be found from the libraries: the compiler, its offload tools and OpenMP.
set(CPACK_DEBIAN_PACKAGE_DEPENDS "clang-${APPROX_LLVM}, clang-tools-${APPROX_LLVM}, llvm-${APPROX_LLVM}")
if(NOT EXISTS "${APPROX_OPENMP_PARTS}/include")
  string(APPEND CPACK_DEBIAN_PACKAGE_DEPENDS ", libomp-${APPROX_LLVM}-dev")
endif()
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "lld-${APPROX_LLVM}, rocm-device-libs")
if(APPROX_LLVM GREATER 19)
  string(APPEND CPACK_DEBIAN_PACKAGE_DEPENDS ", liboffload-${APPROX_LLVM}-dev")
  # It has the same commands.
  set(CPACK_DEBIAN_PACKAGE_CONFLICTS ${CPACK_PACKAGE_NAME})
  set(CPACK_DEBIAN_PACKAGE_PROVIDES ${CPACK_PACKAGE_NAME})
  string(APPEND CPACK_PACKAGE_NAME -llvm${APPROX_LLVM})
endif()
include(CPack)
