"""Asks the specializer for a kernel, as a running program would, for a GPU that is not here.

usage: specialize.py DEVICE.ll SPECIALIZER KERNEL_REGEX IMAGE [--float PARAMETER...]

Each region of the file runs as written, and counts its visits.
"""

import argparse
import json
import re
import struct
import subprocess

parser = argparse.ArgumentParser()
for name in ("module", "specializer", "kernel", "image"):
    parser.add_argument(name)
parser.add_argument("--float", type=int, nargs="*", default=[])
options = parser.parse_args()

text = open(options.module, encoding="latin-1").read()
holder = re.search(r"^@__approx_saved_module = .*?(@__approx_constant[.\w]*)", text, re.M)[1]
spelled = re.search(f'^{re.escape(holder)} = .*? c"(.*)"', text, re.M)[1]
saved = re.sub(r"\\(\\|..)", lambda m: "\\" if m[1] == "\\" else chr(int(m[1], 16)), spelled).encode("latin-1")
kernels = re.findall(r"^define .*@(__omp_offloading_\w+_l\d+)\(", text, re.M)
regions = re.findall(r"^@__approx_region_(\w+) =", text, re.M)
for kernel in filter(re.compile(options.kernel).search, kernels):
    request = {
        "kernel": kernel,
        "surrounding": 0,
        "walks": True,
        "checks": True,
        "idles": True,
        "regions": [{"identity": int(each, 16), "values": [], "variable": 0, "counts": True, "left_out": False, "wide": []} for each in regions],
        "arrays": [{"path": [place], "format": 1} for place in options.float],
    }
    result = subprocess.check_output([options.specializer], input=json.dumps(request).encode() + b"\n" + saved)
    magic, size = struct.unpack_from("8sQ", result)
    assert magic == b"APPROXK1"
    open(options.image, "wb").write(result[-size:])
    print("specialized", kernel)
