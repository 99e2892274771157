"""Kills approx-tune in mid-search, twice, and compares its runs with an unbroken search's."""

import collections
import contextlib
import pathlib
import sqlite3
import subprocess
import time


def tune(name):
    return subprocess.Popen(
        ["approx-tune", "--max-error", "0.1%", "--runs", "2", "--max-trials", "40", "--time-regex", r"time (\d+)"]
        + ["-o", f"{name}.toml", "--", "./my curve", "6", "slow", f"{name}.log"],
        stderr=subprocess.DEVNULL,
    )


def runs(name):
    log = pathlib.Path(f"{name}.log")
    return log.read_text().splitlines() if log.exists() else []


def stored():
    with contextlib.closing(sqlite3.connect("killed.study")) as study:
        return study.execute("SELECT * FROM runs").fetchall()


assert tune("whole").wait() == 0
unfinished = 0
for count in (10, 25):
    tuner = tune("killed")
    while len(runs("killed")) < count:
        assert tuner.poll() is None
        time.sleep(0.003)
    tuner.kill()
    tuner.wait()
    time.sleep(0.1)
    assert not list(pathlib.Path().glob("killed.toml*"))
    # Only the run that was under way can have ended without a record.
    assert len(runs("killed")) - unfinished - len(stored()) in (0, 1)
    unfinished = len(runs("killed")) - len(stored())

before = stored()
assert tune("killed").wait() == 0
assert stored()[: len(before)] == before
extra = collections.Counter(runs("killed"))
extra.subtract(runs("whole"))
assert min(extra.values()) == 0 and extra.total() == unfinished, extra
assert pathlib.Path("killed.toml").read_text() == pathlib.Path("whole.toml").read_text()
