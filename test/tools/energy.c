// REQUIRES: cpu
// RUN: rm -rf %t && mkdir -p %t/nvml %t/smi %t/cuda && cd %t
// RUN: clang -shared -fPIC -DNVML %S/Inputs/Meters.c -o nvml/libnvidia-ml.so.1
// RUN: clang -shared -fPIC %S/Inputs/Meters.c -o smi/librocm_smi64.so
// RUN: clang -shared -fPIC -DCUDA %S/Inputs/Meters.c -o cuda/libcuda.so.1
// RUN: approx-clang %s -o program
// RUN: env -u CUDA_VISIBLE_DEVICES LD_LIBRARY_PATH=nvml approx-compare --runs 1 --json both.json -- ./program 1000 > both & \
// RUN:   env CUDA_VISIBLE_DEVICES=0 LD_LIBRARY_PATH=nvml:cuda approx-compare --runs 1 --json reordered.json -- ./program 1000 & \
// RUN:   env ROCR_VISIBLE_DEVICES=GPU-a1 LD_LIBRARY_PATH=smi approx-compare --runs 1 --json second.json -- ./program 1000 && wait
// RUN: python3 -c "import json; watts = lambda f: f['joules']['on']['median'] / f['seconds']['on']['median']; \
// RUN:   assert [round(watts(json.load(open(f))), -1) for f in ('both.json', 'second.json', 'reordered.json')] == [400, 300, 300]"
// RUN: grep -E 'off +4[0-9.]+ J' both
// RUN: env LD_LIBRARY_PATH=smi approx-compare --runs 1 -- ./program 10 | grep -F "energy: too short to measure"
// RUN: not env LD_LIBRARY_PATH=smi approx-tune --energy --max-error 1 -- ./program 10 2>&1 | grep -F "too short"
// RUN: not env LD_LIBRARY_PATH=smi approx-tune --jobs 3 --max-error 1 -- ./program 10 2>&1 | grep -F "there are 2"
#include <approx.h>
#include <stdlib.h>
#include <unistd.h>

int main(int Argc, char **Argv) {
  double Third;
  usleep(100000);
  approx_timer_start();
  usleep(1000 * atoi(Argv[1]));
#pragma approx precision(float)
  Third = Argc / 6.0;
  approx_timer_stop();
  approx_output("third", &Third, 1);
}
