"""One test source runs on every target: %cc and %cxx offload to a GPU if there is one."""

import os
import shutil
import subprocess

import lit.formats

config.name = "ApproxOffload"
config.test_format = lit.formats.ShTest(execute_external=True)
config.suffixes = [".c", ".cpp", ".ll", ".test"]
config.excludes = ["Inputs", "unit"]
config.test_source_root = os.path.dirname(__file__)

source = os.path.dirname(config.test_source_root)
build = os.path.abspath(lit_config.params.get("build", os.path.join(source, "build")))
programs = os.path.join(build, "bin")
config.test_exec_root = os.path.join(build, "test", "lit")

for name in ("HOME", "XDG_CACHE_HOME", "APPROX_CUDA_PATH", "APPROX_LLVM_PATH", "CUDA_VISIBLE_DEVICES"):
    if name in os.environ:
        config.environment[name] = os.environ[name]

check = subprocess.check_output([os.path.join(programs, "approx-clang"), "--approx-check"], text=True)
targets = {line.split()[0]: line.split(None, 1)[1] for line in check.splitlines() if " " in line.strip()}
for vendor in ("nvidia", "amd"):
    if targets[vendor].startswith("ok"):
        config.available_features.add(vendor)
config.available_features.add("cpu" if targets["native"] == "host" else "gpu")
for feature, program in (("mpi", "mpirun"), ("ccache", "ccache"), ("slurm", "slurmctld")):
    if shutil.which(program, path=os.environ["PATH"] + ":/usr/sbin"):
        config.available_features.add(feature)
missing = {"nvidia", "amd", "mpi", "ccache", "slurm"} - config.available_features
if missing and lit_config.params.get("strict"):
    lit_config.fatal(f"tests would be skipped for want of: {', '.join(sorted(missing))}")
if lit_config.params.get("slow"):
    config.available_features.add("slow")
llvm = os.path.dirname(targets["host"].split("ok, with ")[1])
major = subprocess.check_output([os.path.join(llvm, "clang"), "-dumpversion"], text=True).split(".")[0]
config.available_features.add(f"llvm{major}")

config.environment["PATH"] = os.pathsep.join([programs, llvm, os.environ["PATH"]])
config.environment["OMP_TARGET_OFFLOAD"] = "mandatory"
config.environment["APPROX_CACHE"] = os.path.join(config.test_exec_root, "kernels")
config.environment["OMP_NUM_THREADS"] = "3"
# Unoptimized recursion needs more than a GPU thread's default.
config.environment["LIBOMPTARGET_STACK_SIZE"] = "8192"
config.environment["KMP_WARNINGS"] = "off"
config.environment["KMP_BLOCKTIME"] = "0"

flags = f"-fopenmp -Wall -Wextra -Werror -I '{config.test_source_root}/Inputs'"
config.substitutions += [
    ("%cxx", f"approx-clang++ {flags} --offload-arch=native"),
    ("%cc", f"approx-clang {flags} --offload-arch=native"),
    ("%verify", "approx-clang++ -fopenmp -fsyntax-only -Xclang -verify -ferror-limit=0 -Wno-unused-value"),
    ("%ptx", f"approx-clang++ {flags} --offload-arch=sm_90 --offload-device-only -c -emit-llvm"),
    ("%gcn", f"approx-clang++ {flags} --offload-arch=gfx90a --offload-device-only -c -emit-llvm"),
    ("%on-and-off", "sh -c 'APPROX=on \"$0\" && APPROX=off \"$0\"'"),
    ("%mpirun", "mpirun --allow-run-as-root --oversubscribe --bind-to none --host localhost:8 --mca btl self,vader --mca pml ob1"),
    ("%fuzz-length", f"-max_total_time={seconds}" if (seconds := lit_config.params.get("fuzz")) else "-runs=10000"),
    ("%sequences", lit_config.params.get("sequences", "25")),
    ("%llvm", major),
    ("%bin", programs),
    ("%build", build),
    ("%root", source),
]
