; A sum that a loop carries becomes narrow if all that enters it is.
; RUN: opt -load-pass-plugin %build/lib/approx/ApproxPasses.so -S %s -passes=approx-narrow-phis,instcombine | FileCheck %s

; CHECK-LABEL: @from_zero(
; CHECK: phi float
define double @from_zero(float %step) {
entry:
  br label %loop
loop:
  %sum = phi double [ 0.0, %entry ], [ %wide, %loop ]
  %narrow = fptrunc double %sum to float
  %next = fadd float %narrow, %step
  %wide = fpext float %next to double
  %again = fcmp olt float %next, 100.0
  br i1 %again, label %loop, label %exit
exit:
  ret double %sum
}

; Its first value has digits that the caller would see.
; CHECK-LABEL: @from_a_double(
; CHECK: phi double
define double @from_a_double(double %first, float %step) {
entry:
  br label %loop
loop:
  %sum = phi double [ %first, %entry ], [ %wide, %loop ]
  %narrow = fptrunc double %sum to float
  %next = fadd float %narrow, %step
  %wide = fpext float %next to double
  %again = fcmp olt float %next, 100.0
  br i1 %again, label %loop, label %exit
exit:
  ret double %sum
}

!approx.narrowed = !{}
