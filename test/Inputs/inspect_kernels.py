"""Checks optimized device IR against that of the same file under -fno-approx.

usage: inspect_kernels.py APPROXIMATE.bc PLAIN.bc [--same [--any-barriers]] [--float REGEX] [--in-registers]
"""

import argparse
import re
import subprocess

parser = argparse.ArgumentParser()
parser.add_argument("approximate")
parser.add_argument("plain")
parser.add_argument("--same", action="store_true", help="exact kernels must equal plain Clang's")
parser.add_argument("--any-barriers", action="store_true", help="but they may keep more barriers")
parser.add_argument("--float", help="kernels whose written version must do no double arithmetic")
parser.add_argument("--in-registers", action="store_true", help="no more stack than the exact kernel")
options = parser.parse_args()

SPMD = "2"
DOUBLE_ARITHMETIC = r"= (?:fadd|fsub|fmul|fdiv|frem|fneg|fcmp) [a-z ]*double|call [^@\n]*double @"
# pi / 2^65. NVIDIA's own cosf multiplies by it in double, for huge arguments only.
IN_COSF = "0x3BF921FB54442D19"


def load(path):
    text = subprocess.check_output(["llvm-dis", path, "-o", "-"], text=True)
    modes = dict(re.findall(r"@(\S+)_kernel_environment = .*?\{ i8 \d, i8 \d, i8 (\d)", text))
    bodies = {m[1]: m[0] for m in re.finditer(r"^define [^@]*@\"?([^(\"]+)\"?\(.*?^}", text, re.M | re.S)}
    return modes, bodies


def with_callees(name, bodies):
    """The text of a kernel and of all that it calls."""
    seen = [name]
    for caller in seen:
        seen += [c for c in set(re.findall(r"@\"?([^(\", ]+)", bodies[caller])) if c in bodies and c not in seen]
    return "".join(bodies[function] for function in seen)


def operations(body):
    if options.any_barriers:
        body = re.sub(r".*@llvm.nvvm.barrier0.*\n", "", body)
    return sorted(re.findall(r"^  (?:%\S+ = )?(?:tail )?(\w+)", body, re.M))


modes, bodies = load(options.approximate)
plain_modes, plain_bodies = load(options.plain)
written = [name for name in modes if name.endswith("_approx")]
assert written, "no approximate kernel"
floats = 0
for name in written:
    exact = re.sub(r"_[0-9A-F]+_approx$", "", name)
    assert plain_modes[exact] == SPMD, f"{exact} is not SPMD to begin with"
    for version in (exact, name):
        code = with_callees(version, bodies)
        assert modes[version] == SPMD, f"{version} left SPMD mode"
        calls = re.findall(r"call [^@\n]*@((?:__approx|_ZN6approx|__kmpc_alloc_shared|malloc)\w*)", code)
        assert not calls, f"{version} has a call left"
    if options.same:
        assert operations(bodies[exact]) == operations(plain_bodies[exact]), f"{exact} is not plain Clang's"
    if options.float and re.search(options.float, name):
        floats += 1
        left = re.findall(f".*(?:{DOUBLE_ARITHMETIC}).*", with_callees(name, bodies))
        left = [line for line in left if IN_COSF not in line]
        assert not left, f"{name} computes in double: {left[:3]}"
        assert re.search(DOUBLE_ARITHMETIC, with_callees(exact, bodies)), f"{exact} has no double to lose"
    elif options.in_registers:
        assert bodies[name].count(" alloca ") <= bodies[exact].count(" alloca "), f"{name} has state in memory"
assert floats or not options.float, "no kernel matches --float"
