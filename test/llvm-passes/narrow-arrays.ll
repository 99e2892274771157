; An array that only ever holds narrow values becomes narrow itself.
; RUN: opt -load-pass-plugin %build/lib/approx/ApproxPasses.so -S %s -passes=approx-narrow-local-arrays,approx-narrow-team-arrays | FileCheck %s
target triple = "nvptx64-nvidia-cuda"

; CHECK: @tile_narrow = internal addrspace(3) global [32 x float]
@tile = internal addrspace(3) global [32 x double] poison

; CHECK-LABEL: @team(
; CHECK: store float {{.*}} addrspace(3)
define void @team(float %value, i64 %i) {
  %wide = fpext float %value to double
  %at = getelementptr inbounds double, ptr addrspace(3) @tile, i64 %i
  store double %wide, ptr addrspace(3) %at
  ret void
}

; CHECK-LABEL: @local(
; CHECK: alloca [8 x float]
; CHECK: load float
define double @local(float %value, i64 %i, i64 %j) {
  %row = alloca [8 x double]
  %wide = fpext float %value to double
  %to = getelementptr inbounds double, ptr %row, i64 %i
  store double %wide, ptr %to
  %from = getelementptr inbounds double, ptr %row, i64 %j
  %read = load double, ptr %from
  ret double %read
}

; CHECK-LABEL: @escaping(
; CHECK-NOT: x float]
; CHECK: store double
define void @escaping(float %value) {
  %row = alloca [8 x double]
  %wide = fpext float %value to double
  store double %wide, ptr %row
  call void @reader(ptr %row)
  ret void
}

declare void @reader(ptr)

!approx.narrowed = !{}
