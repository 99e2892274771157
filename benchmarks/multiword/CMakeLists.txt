# Only QD's inline parts are used, so nothing is linked.
find_path(QD_INCLUDE_DIR qd/qd_real.h)
if(QD_INCLUDE_DIR)
  approx_add_benchmark(multiword SOURCES Multiword.cpp Qd.cpp FLAGS -idirafter "${QD_INCLUDE_DIR}")
else()
  message(STATUS "Skipping the multiword benchmark: the QD library (libqd-dev) is missing")
endif()
