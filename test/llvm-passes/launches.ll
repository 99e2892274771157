; Every launch goes through the runtime, which is told whether the kernel can be specialized.
; RUN: opt -load-pass-plugin %build/lib/approx/ApproxPasses.so -S %s -passes=approx-lower | FileCheck %s
target triple = "x86_64-pc-linux-gnu"

@.__omp_offloading_1_2_closed_l3.region_id = weak constant i8 0
@.__omp_offloading_1_2_open_l9.region_id = weak constant i8 0

; The flags are the fourth member of each `KernelEntry`.
; CHECK: [[CLOSED:@__approx_entry.[0-9]+]] = {{.*}} { ptr @__approx_entry, ptr @{{[^,]*}}, ptr @{{[^,]*}}, i64 0,
; CHECK: [[OPEN:@__approx_entry.[0-9]+]] = {{.*}} { ptr @__approx_entry, ptr @{{[^,]*}}, ptr @{{[^,]*}}, i64 4,

; CHECK-LABEL: @launch(
; CHECK-NEXT: call i32 @__approx_launch({{.*}}, ptr [[CLOSED]], i64 0)
; CHECK-NEXT: call void @__omp_offloading_1_2_closed_l3(
; CHECK-NEXT: call i32 @__approx_launch({{.*}}, ptr [[OPEN]], i64 0)
define void @launch(ptr %arguments) {
  call i32 @__tgt_target_kernel(ptr null, i64 -1, i32 0, i32 0, ptr @.__omp_offloading_1_2_closed_l3.region_id, ptr %arguments)
  call void @__omp_offloading_1_2_closed_l3()
  call i32 @__tgt_target_kernel(ptr null, i64 -1, i32 0, i32 0, ptr @.__omp_offloading_1_2_open_l9.region_id, ptr %arguments)
  call void @__omp_offloading_1_2_open_l9()
  ret void
}

define internal void @__omp_offloading_1_2_closed_l3() {
  call double @cos(double 1.0)
  ret void
}

define internal void @__omp_offloading_1_2_open_l9() {
  call void @in_another_file()
  ret void
}

declare double @cos(double)
declare void @in_another_file()
declare i32 @__tgt_target_kernel(ptr, i64, i32, i32, ptr, ptr)
