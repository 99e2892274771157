add_executable(approx-clang approx-clang/Main.cpp approx-clang/Toolchain.cpp)
add_custom_command(TARGET approx-clang POST_BUILD
  COMMAND ${CMAKE_COMMAND} -E create_symlink approx-clang "$<TARGET_FILE_DIR:approx-clang>/approx-clang++")
install(FILES "$<TARGET_FILE_DIR:approx-clang>/approx-clang++" DESTINATION bin)

add_executable(approx-compare approx-compare/Main.cpp approx-compare/Metrics.cpp approx-compare/Trial.cpp)

foreach(tool approx-clang approx-compare)
  target_link_libraries(${tool} PRIVATE approx-support)
  install(TARGETS ${tool} DESTINATION bin)
endforeach()
