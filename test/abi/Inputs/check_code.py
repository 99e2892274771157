"""Checks Clang's unoptimized IR for Constructs.c against what Describe.cpp printed.

usage: check_code.py FACTS.json HOST.ll DEVICE.ll RUNTIME.ll
"""

import json
import pathlib
import re
import sys

facts = json.loads(pathlib.Path(sys.argv[1]).read_text())
host, device, runtime = (pathlib.Path(path).read_text() for path in sys.argv[2:])


def split(listed: str) -> list[str]:
    return re.split(r", (?![^()]*\))", listed) if listed else []


def calls(code: str, name: str) -> list[list[str]]:
    found = re.findall(rf"call [^@\n]*(?:\([^@\n]*\) )?@{name}\((.*)\)(?: #\d+)?$", code, re.M)
    assert found, f"no call of {name}"
    return [split(listed) for listed in found]


def parameters(code: str, pattern: str) -> dict[str, list[str]]:
    found = re.findall(rf"^define [^@]*@({pattern})\((.*?)\) (?:local_unnamed_addr )?#", code, re.M)
    assert found, f"no definition of {pattern}"
    return {name: split(listed) for name, listed in found}


def expect(arguments: list[str], place: str, pattern: str) -> None:
    assert re.search(pattern, arguments[facts[place]]), f"{place} is not /{pattern}/ in {arguments}"


def size_of(struct: str) -> int:
    (fields,) = re.findall(rf"^%struct\.{struct} = type {{ (.*) }}$", host, re.M)
    size = 0
    for field in fields.split(", "):
        count, _, kind = field.strip("[]").rpartition(" x ")
        each = 8 if kind == "ptr" else int(kind[1:]) // 8
        size += -size % each + each * int(count or 1)
    return size + -size % 8


assert size_of(facts["KernelArgumentsType"]) == facts["sizeof(KernelArguments)"]
assert size_of("__tgt_offload_entry") == facts["sizeof(OffloadEntry)"]
assert re.search(rf'__tgt_offload_entry .*section "{facts["EntrySection"]}"', host)
assert f'section "{facts["ObjectSection"]}"' in host
launch = calls(host, facts["LaunchKernel"])[0]
expect(launch, "LaunchTeams", "^i32 17$")
expect(launch, "LaunchId", rf"@\.{facts['KernelPrefix']}\w+_combined_l\d+{facts['KernelIdSuffix']}$")
(begin,) = calls(host, facts["DataBegin"])
expect(begin, "DataTypes", "offload_maptypes")
assert re.search(rf"{begin[facts['DataBases']].split()[-1]} = getelementptr .*%\.offload_baseptrs", host)
for fork in calls(host, facts["ForkCall"]) + calls(host, facts["ForkTeams"]):
    expect(fork, "ForkedRegion", facts["OutlinedInfix"])

kernel = facts["KernelPrefix"] + r"\w+_l\d+"
for name, on_host in parameters(host, kernel).items():
    assert len(parameters(device, name)[name]) == len(on_host) + facts["HiddenKernelParameters"]
    for suffix in facts["EnvironmentSuffixes"]:
        assert f"@{name}{suffix} = " in device
(limited,) = re.findall(rf"_combined_l\d+{facts['EnvironmentSuffixes'][1]} = .*?{{ \S+ {{ (.*?) }}", device)
outer, place = facts["MostThreadsInEnvironment"]
assert outer == 0 and [at for at, field in enumerate(split(limited)) if field == "i32 96"] == [place], limited
repeated = re.findall(r'"([^"]+)"="([^"]*)96"', device)
assert repeated and all(list(pair) in facts["ThreadLimitAttributes"] for pair in repeated), repeated
own = "".join(re.findall(rf"^define [^@]*@{facts['KernelPrefix']}.*?^}}", device, re.M | re.S))
combined, nested = calls(own, facts["Parallel"])
for parallel in combined, nested:
    expect(parallel, "ParallelRegion", facts["OutlinedInfix"] + "$")
    expect(parallel, "ParallelCaptures", "captured_vars_addrs")
    assert len(parallel) == len(parameters(runtime, facts["Parallel"])[facts["Parallel"]])
(inner,) = parameters(device, combined[facts["ParallelRegion"]].split("@")[1]).values()
expect(inner, "TeamLowerBound", r"previous\.lb")
expect(inner, "TeamUpperBound", r"previous\.ub")
(region,) = parameters(device, nested[facts["ParallelRegion"]].split("@")[1]).values()
expect(region, "FirstCapture", "%Values$")

(threads,), (teams,) = (calls(own, facts[name] + "_4") for name in ("ForStaticInit", "DistributeStaticInit"))
for init in threads, teams:
    for place, pattern in ("IsLast", "is_last"), ("Lower", r"\.lb"), ("Upper", r"\.ub"), ("Stride", "stride"):
        expect(init, place, pattern)
    expect(init, "Increment", "^i32 1$")
# The static schedules with a chunk, which Schedule.cpp takes over.
expect(threads, "Schedule", "^i32 33$")
expect(teams, "Schedule", "^i32 91$")
assert re.search(rf"{teams[facts['Chunk']].split()[-1]} = call i32 @{facts['ThreadsInBlock']}\(", own)
for name in "AllocateShared", "FreeShared", "GetShared":
    calls(own, facts[name])

parameters(runtime, facts["BeginSharing"])
for name in "SharingSpace", "SharingSpacePointer":
    assert re.search(rf"^@\w*{facts[name]} = .*addrspace\(3\)", runtime, re.M), f"no {facts[name]}"
# libomptarget sets these by their names, and a specialized image would hide any other.
exported = re.findall(r"^@(\S+) = \w* ?protected ", runtime, re.M)
assert exported and all(name.startswith(tuple(facts["VariablePrefixes"])) for name in exported), exported
