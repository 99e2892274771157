# libapprox.a is static, so that a program can be copied to a machine without this product.
add_library(approx STATIC
  host/ArrayRecord.cpp
  host/Attachments.cpp
  host/ChangeMap.cpp
  host/Cupti.cpp
  host/DeviceStorage.cpp
  host/Energy.cpp
  host/Entries.cpp
  host/Every.cpp
  host/GuardControl.cpp
  host/IdleLaunch.cpp
  host/IdleLoop.cpp
  host/Intercept.cpp
  host/Kernel.cpp
  host/KernelCache.cpp
  host/Launch.cpp
  host/LaunchKeys.cpp
  host/MappedArrays.cpp
  host/Mappings.cpp
  host/Observation.cpp
  host/Observer.cpp
  host/Offload.cpp
  host/Outputs.cpp
  host/ProcessWide.cpp
  host/Region.cpp
  host/Report.cpp
  host/Request.cpp
  host/ReservedMemory.cpp
  host/Runtime.cpp
  host/SavedFile.cpp
  host/SavedRun.cpp
  host/SpecializedKernel.cpp
  host/Specializer.cpp
  host/SpecializerProcess.cpp
  host/Staging.cpp
  host/Startup.cpp
  host/StoredArray.cpp
  host/StoredLaunch.cpp
  host/StoredTransfers.cpp
  host/SurrogateMemory.cpp
  host/Timeline.cpp
  host/Transfers.cpp
  host/Variant.cpp
  host/WatchedAllocations.cpp
  host/WatchedArrays.cpp
  $<TARGET_OBJECTS:approx-clauses>)
target_include_directories(approx PRIVATE .)
if(NOT CMAKE_BUILD_TYPE)
  # Every launch passes through it.
  target_compile_options(approx PRIVATE -O2)
endif()
target_compile_definitions(approx PRIVATE APPROX_VERSION="${PROJECT_VERSION}")
# One object, so that an executable takes all of it, and its libraries use none of their own copies.
set_target_properties(approx PROPERTIES ARCHIVE_OUTPUT_DIRECTORY "${APPROX_LIBRARY_DIR}"
  UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
set_source_files_properties(host/Startup.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
install(TARGETS approx DESTINATION lib/approx)

set(APPROX_BITCODE "" CACHE INTERNAL "")

# The device algorithms, as bitcode for each backend. They are only flattened here: the user's
# compilation optimizes them, once it knows a region's layout.
function(approx_add_bitcode backend)
  set(output "${APPROX_LIBRARY_DIR}/runtime-${backend}.bc")
  set(raw "${CMAKE_CURRENT_BINARY_DIR}/${backend}.bc")
  add_custom_command(OUTPUT "${output}"
    COMMAND "${APPROX_LLVM_ROOT}/bin/clang++" ${ARGN} ${APPROX_WARNINGS} -std=c++17 -DAPPROX_BITCODE
      -O2 -Xclang -disable-llvm-passes -ffreestanding -fno-exceptions -fno-strict-aliasing
      -ffp-contract=off -fno-math-errno -Wno-atomic-alignment -I "${PROJECT_SOURCE_DIR}/include" -I "${CMAKE_CURRENT_SOURCE_DIR}"
      -MD -MF "${raw}.d" -MT "${output}"
      -c -emit-llvm "${CMAKE_CURRENT_SOURCE_DIR}/device/Entries.cpp" -o "${raw}"
    COMMAND "${APPROX_LLVM_ROOT}/bin/opt" "${raw}" -o "${output}"
      "-passes=always-inline,globaldce,function(sroa,early-cse,instsimplify,simplifycfg)"
    DEPENDS device/Entries.cpp
    DEPFILE "${raw}.d"
    COMMENT "Building the ${backend} runtime"
    COMMAND_EXPAND_LISTS VERBATIM)
  add_custom_target(approx-runtime-${backend} DEPENDS "${output}")
  add_dependencies(approx approx-runtime-${backend})
  set(APPROX_BITCODE ${APPROX_BITCODE} "${output}" CACHE INTERNAL "")
  install(FILES "${output}" DESTINATION lib/approx)
endfunction()

approx_add_bitcode(cuda --target=nvptx64-nvidia-cuda -march=sm_70 --cuda-feature=+ptx63 -nogpulib
  -Wno-unknown-cuda-version)
approx_add_bitcode(hip --target=amdgcn-amd-amdhsa -nogpulib)
approx_add_bitcode(host -fopenmp -fPIC)
