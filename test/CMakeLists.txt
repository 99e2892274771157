find_package(GTest REQUIRED)

add_executable(approx-unit-tests
  unit/ClausesTest.cpp
  unit/FillTest.cpp
  unit/GuardControlTest.cpp
  unit/HalfTest.cpp
  unit/IdleTest.cpp
  unit/LaunchSearchTest.cpp
  unit/MemoTest.cpp
  unit/NumbersTest.cpp
  unit/ScheduleTest.cpp
  unit/SimulatedLanes.cpp
  unit/StampSkewTest.cpp
  unit/StatisticsTest.cpp
  unit/TableTest.cpp
  ../tools/approx-tune/LaunchSearch.cpp
  ../tools/trials/Numbers.cpp
  ../tools/trials/Statistics.cpp)
target_include_directories(approx-unit-tests PRIVATE ../runtime unit)
target_compile_definitions(approx-unit-tests PRIVATE APPROX_BACKEND="SimulatedLanes.h")
target_compile_options(approx-unit-tests PRIVATE -fno-strict-aliasing)
target_link_libraries(approx-unit-tests PRIVATE approx approx-support GTest::gtest_main)
set_target_properties(approx-unit-tests PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
