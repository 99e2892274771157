; Marked operations round their operands and widen their results. The mark 17 is `float`, 18 is `half`,
; and 49 is `float` with `math(fast)`.
; RUN: opt -load-pass-plugin %build/lib/approx/ApproxPasses.so -S %s -passes=approx-narrow-operations | FileCheck %s
target triple = "x86_64-pc-linux-gnu"

; CHECK-LABEL: @arithmetic(
; CHECK: [[SUM:%.*]] = fadd float
; CHECK: fmul float [[SUM]], 2.5
; CHECK: fdiv double
define double @arithmetic(double %a, double %b) {
  %sum = fadd double %a, %b, !approx.mode !0
  %scaled = fmul double %sum, 2.5, !approx.mode !0
  %exact = fdiv double %scaled, %b
  ret double %exact
}

; CHECK-LABEL: @calls(
; CHECK: call arcp afn float @expf(
; CHECK: call double @rsqrt(
; CHECK: call double @replaceable(
; CHECK: call double @square_half(
define double @calls(double %x) {
  %library = call double @exp(double %x), !approx.mode !2
  %own = call double @rsqrt(double %library), !approx.mode !0
  %weak = call double @replaceable(double %own), !approx.mode !0
  %visible = call double @square(double %weak), !approx.mode !1
  ret double %visible
}

; CHECK-LABEL: define double @square(
; CHECK: fmul double
; CHECK-LABEL: define internal double @square_half(
; CHECK: fmul half
define double @square(double %x) {
  %product = fmul double %x, %x
  ret double %product
}

define weak double @replaceable(double %x) {
  ret double %x
}

declare double @exp(double)
declare double @rsqrt(double)

!0 = !{i32 17}
!1 = !{i32 18}
!2 = !{i32 49}
