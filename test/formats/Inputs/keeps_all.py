"""keeps_all.py STORED NOW: all that a stored JSON file or study holds is still there, unchanged."""

import json
import math
import sqlite3
import sys


def keeps(stored, now):
    if isinstance(stored, dict):
        return all(key in now and keeps(value, now[key]) for key, value in stored.items())
    if isinstance(stored, list):
        return len(stored) == len(now) and all(map(keeps, stored, now))
    return math.isclose(stored, now, rel_tol=1e-6) if isinstance(stored, float) else stored == now


def runs(path):
    database = sqlite3.connect(f"file:{path}?immutable=1", uri=True)
    return {row[:10] for row in database.execute("SELECT * FROM runs")}


stored, now = sys.argv[1:]
if stored.endswith(".json"):
    assert keeps(json.load(open(stored)), json.load(open(now))), open(now).read()
else:
    assert len(runs(stored)) > 30 and runs(stored) <= runs(now), runs(stored) - runs(now)
