#!/usr/bin/env bash
# sanitize.sh ROOT SANITIZERS: builds the host runtime and the tools with them, here, and uses both.
set -euo pipefail
root=$1
flags=("-fsanitize=$2" -fno-sanitize-recover=all)
# LLVM frees a locked mutex in omp_target_disassociate_ptr, which the deadlock detector takes for held.
export TSAN_OPTIONS="halt_on_error=1 report_thread_leaks=0 detect_deadlocks=0 ignore_noninstrumented_modules=1" ASAN_OPTIONS=detect_leaks=0

compile() {
  printf '#include "%s"\n' "${@:2}" | grep -v Startup >"$1.cpp"
  clang++ -std=c++17 -fPIC -c "${flags[@]}" -DAPPROX_VERSION='""' -DAPPROX_LLVM=__clang_major__ -I"$root"/{,include,runtime} \
    -isystem "$(llvm-config --includedir)" "$1.cpp"
}

# With -fsanitize, Clang 19 links the sanitizer's start-up code into the CPU device's image too, and fails.
library=$(clang++ -print-file-name="libclang_rt.${2:0:1}san-$(uname -m).so")
compile runtime "$root"/{clauses,runtime/host}/*.cpp
for program in storage/model.cpp builds/threads.c; do
  approx-clang++ -fopenmp --offload-arch=host -O1 -c -I "$root/test/Inputs" -x c++ -w "$root/test/$program" -o program.o
  approx-clang++ -fopenmp --offload-arch=host "$library" -Wl,-rpath,"${library%/*}" program.o runtime.o -o program
  APPROX_REPORT=report.json ./program
done

compile trials "$root"/tools/trials/*.cpp "$root"/runtime/host/Energy.cpp
compile shared "$root"/clauses/*.cpp "$root"/runtime/host/{KernelCache,Request,SpecializerProcess}.cpp
for tool in compare tune; do
  compile $tool "$root/tools/approx-$tool"/*.cpp
  clang++ "${flags[@]}" $tool.o trials.o shared.o "$(dirname "$(command -v approx-clang)")/../tools/libapprox-fit.a" \
    -L"$(llvm-config --libdir)" -lLLVMSupport -lLLVMDemangle -lre2 -lsqlite3 -o $tool
done
approx-clang -w "$root/test/tune/Inputs/Curve.c" -o curve
options=(--max-error 0.1% --runs 1 --time-regex 'time (\d+)')
./tune "${options[@]}" --jobs 2 --max-trials 30 --html page.html -- ./curve 6 | grep speedup
APPROX_CONFIG=tuned.toml ./compare "${options[@]}" --json results.json -- ./curve 6 | grep speedup
