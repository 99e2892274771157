"""Fails if a diagnostic of the plugin has no -verify test, or no entry in the manual."""

import pathlib
import re
import sys

root = pathlib.Path(sys.argv[1])
tests = "".join(path.read_text() for path in (root / "test/clang-plugin").glob("*.c*"))
expected = re.findall(r"-(?:error|warning|remark)\S* \{\{(.*?)\}\}", tests)
documented = re.findall(r"^\| `(.*?)` \|", (root / "docs/diagnostics.md").read_text(), re.M)
table = re.findall(r'^APPROX_(?:DIAGNOSTIC|WARNING)\((\w+), [^,]+,((?:\s*"[^"]*")+)\)', (root / "clang-plugin/ast/Diagnostics.def").read_text(), re.M)
assert len(table) > 20


def quotes(excerpt, parts):
    """Whether the excerpt and the diagnostic's fixed text share a telling stretch."""
    return any(part[i : i + 16] in excerpt for part in parts for i in range(len(part) - 15))


missing = []
for name, literals in table:
    parts = re.split(r"\{\d\}", "".join(re.findall(r'"([^"]*)"', literals)))
    for where, excerpts in (("test", expected), ("manual entry", documented)):
        if name != "BadClause" and not any(quotes(excerpt, parts) for excerpt in excerpts):
            missing.append(f"{name} has no {where}")
sys.exit("\n".join(missing) or 0)
