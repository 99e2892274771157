# find_package(ApproxOffload). The tree may have been moved since it was installed.
include("${CMAKE_CURRENT_LIST_DIR}/ApproxOffloadTargets.cmake")
if(NOT TARGET ApproxOffload::approx)
  get_filename_component(ApproxOffload_ROOT_DIR "${CMAKE_CURRENT_LIST_DIR}" REALPATH)
  get_filename_component(ApproxOffload_ROOT_DIR "${ApproxOffload_ROOT_DIR}/../../.." ABSOLUTE)
  approx_define_target("${ApproxOffload_ROOT_DIR}")
endif()
