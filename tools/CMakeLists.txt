find_package(Eigen3 REQUIRED NO_MODULE)
find_package(SQLite3 REQUIRED)
find_library(APPROX_RE2 re2 REQUIRED)

add_executable(approx-clang approx-clang/Main.cpp approx-clang/Toolchain.cpp $<TARGET_OBJECTS:approx-build-id>)
target_link_libraries(approx-clang PRIVATE approx-support)
foreach(link approx-clang++ approx-clang-scan-deps approx-llvm-ar approx-llvm-ranlib)
  add_custom_command(TARGET approx-clang POST_BUILD
    COMMAND ${CMAKE_COMMAND} -E create_symlink approx-clang "$<TARGET_FILE_DIR:approx-clang>/${link}")
  install(FILES "$<TARGET_FILE_DIR:approx-clang>/${link}" DESTINATION bin)
endforeach()

add_executable(approx-specialize approx-specialize/Backend.cpp approx-specialize/Main.cpp approx-specialize/Request.cpp
  $<TARGET_OBJECTS:approx-build-id>)
target_link_libraries(approx-specialize PRIVATE ApproxPasses approx-llvm)
set_target_properties(approx-specialize PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${APPROX_LIBRARY_DIR}" UNITY_BUILD ON
  BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH "$ORIGIN;${APPROX_LLVM_ROOT}/lib")
install(TARGETS approx-specialize DESTINATION lib/approx)

add_library(approx-trials STATIC
  trials/Bounds.cpp
  trials/Controls.cpp
  trials/Metrics.cpp
  trials/Numbers.cpp
  trials/Outputs.cpp
  trials/Printed.cpp
  trials/Probe.cpp
  trials/Process.cpp
  trials/Profile.cpp
  trials/Referee.cpp
  trials/Reports.cpp
  trials/Setup.cpp
  trials/StandardInput.cpp
  trials/Statistics.cpp
  trials/Trial.cpp
  ../runtime/host/Energy.cpp)
target_link_libraries(approx-trials PUBLIC approx-support ${APPROX_RE2})
# It reads and compares millions of values.
target_compile_options(approx-trials PRIVATE -O2)

add_executable(approx-compare approx-compare/Comparison.cpp approx-compare/Main.cpp)
target_link_libraries(approx-compare PRIVATE approx-trials)

add_library(approx-search STATIC approx-tune/FormatSearch.cpp approx-tune/IdleSearch.cpp approx-tune/LaunchSearch.cpp
  approx-tune/RegionSearch.cpp approx-tune/Search.cpp approx-tune/Space.cpp $<TARGET_OBJECTS:approx-clauses>)
add_library(approx-fit STATIC fit/Features.cpp fit/Fit.cpp fit/Training.cpp)
target_link_libraries(approx-fit PRIVATE Eigen3::Eigen)
target_compile_options(approx-fit PRIVATE -O2 -DNDEBUG)
# The runtime's own, so that the tuner asks for a kernel in the same words, and finds it in the same cache.
add_library(approx-kernel-cache STATIC ../runtime/host/KernelCache.cpp ../runtime/host/Request.cpp
  ../runtime/host/SpecializerProcess.cpp)
target_link_libraries(approx-kernel-cache PRIVATE approx-search)
add_executable(approx-tune
  approx-tune/Candidates.cpp
  approx-tune/Confirmation.cpp
  approx-tune/Findings.cpp
  approx-tune/Main.cpp
  approx-tune/Models.cpp
  approx-tune/Page.cpp
  approx-tune/Patch.cpp
  approx-tune/Precompiler.cpp
  approx-tune/Profiling.cpp
  approx-tune/Runner.cpp
  approx-tune/Settings.cpp
  approx-tune/Shapes.cpp
  approx-tune/Study.cpp
  approx-tune/Tuner.cpp)
target_link_libraries(approx-tune PRIVATE approx-fit approx-kernel-cache approx-search approx-trials SQLite::SQLite3)

# Their time goes to LLVM's headers, which one file reads once.
set_target_properties(approx-trials approx-compare approx-fit approx-search approx-kernel-cache approx-tune
  PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
install(TARGETS approx-clang approx-compare approx-tune DESTINATION bin)
