# What scripts/complete-openmp has made for an LLVM that lacks parts of OpenMP goes into lib/approx/openmp.

set(cache "$ENV{XDG_CACHE_HOME}")
if(NOT cache)
  set(cache "$ENV{HOME}/.cache")
endif()
set(APPROX_OPENMP_PARTS "${cache}/approx-offload/openmp${APPROX_LLVM}" CACHE PATH
  "The headers and the device runtime of OpenMP, where LLVM's prefix lacks them")

file(REMOVE_RECURSE "${APPROX_LIBRARY_DIR}/openmp")
if(EXISTS "${APPROX_OPENMP_PARTS}")
  file(COPY "${APPROX_OPENMP_PARTS}/" DESTINATION "${APPROX_LIBRARY_DIR}/openmp")
  install(DIRECTORY "${APPROX_LIBRARY_DIR}/openmp" DESTINATION lib/approx)
endif()
