# A user's project. With REPOSITORY it fetches ApproxOffload, and else it finds it installed.
cmake_minimum_required(VERSION 3.20)
project(User C)

if(REPOSITORY)
  include(FetchContent)
  FetchContent_Declare(ApproxOffload GIT_REPOSITORY "${REPOSITORY}" GIT_TAG HEAD)
  FetchContent_MakeAvailable(ApproxOffload)
else()
  find_package(ApproxOffload 0.1 REQUIRED)
endif()

add_compile_options(-Wall -Wextra -Werror)
add_library(kernel SHARED Kernel.c)
target_link_libraries(kernel PRIVATE ApproxOffload::approx)
add_executable(program Program.c)
target_link_libraries(program PRIVATE kernel ApproxOffload::approx)
