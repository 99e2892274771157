#!/usr/bin/env bash
# Tunes a program without directives, with nothing but the tools in the folder that is given.
set -euo pipefail
export PATH=$1:/usr/bin:/bin APPROX_CACHE=$PWD/kernels
approx-clang -O2 -fopenmp --offload-arch=native -fapprox-auto "$(dirname "$0")/Plain.c" -lm -o plain
approx-tune --max-error 0.1% --time kernels --runs 2 --max-trials 3 --no-controls \
  --without memo,launch -- ./plain
grep -E '^"Plain.c:[0-9]+" = ".*precision\(float\)' tuned.toml
