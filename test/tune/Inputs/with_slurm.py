"""Runs a command beside a one-node Slurm of its own, which listens on loopback only."""

import contextlib
import getpass
import os
import pathlib
import socket
import subprocess
import sys
import tempfile
import time


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def wait_until(ready, what):
    deadline = time.time() + 60
    while not ready():
        assert time.time() < deadline, f"{what} did not start"
        time.sleep(0.1)


with contextlib.ExitStack() as stack:
    # A socket's path must be short.
    home = pathlib.Path(stack.enter_context(tempfile.TemporaryDirectory(dir="/tmp")))
    os.environ.update(SLURM_CONF=str(home / "slurm.conf"), PATH=os.environ["PATH"] + ":/usr/sbin")

    log = stack.enter_context(open("daemons.log", "w"))

    def start(*command):
        daemon = subprocess.Popen(command, stdout=log, stderr=log)
        stack.callback(daemon.wait)
        stack.callback(daemon.terminate)

    (home / "slurm.conf").write_text(f"""
ClusterName=test
SlurmctldHost=localhost(127.0.0.1)
SlurmctldPort={free_port()}
SlurmdPort={free_port()}
CommunicationParameters=NoInAddrAny,NoCtldInAddrAny
SlurmUser={getpass.getuser()}
SlurmdUser={getpass.getuser()}
AuthInfo=socket={home}/munge
StateSaveLocation={home}
SlurmdSpoolDir={home}
SlurmctldPidFile={home}/slurmctld.pid
SlurmdPidFile={home}/slurmd.pid
JobCompType=jobcomp/filetxt
JobCompLoc={home}/jobs
ProctrackType=proctrack/linuxproc
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SlurmdParameters=config_overrides
MailProg=/bin/true
NodeName=node NodeAddr=127.0.0.1 NodeHostname=localhost CPUs=2
PartitionName=all Nodes=node Default=YES
""")
    subprocess.run(["mungekey", "--create", f"--keyfile={home}/key"], check=True)
    start("munged", "--foreground", "--force", f"--socket={home}/munge", f"--key-file={home}/key",
          f"--pid-file={home}/munged.pid", f"--seed-file={home}/seed")
    wait_until((home / "munge").exists, "munged")
    start("slurmctld", "-D")
    start("slurmd", "-D", "-N", "node")
    wait_until(lambda: subprocess.run(["sinfo", "-ho", "%t"], capture_output=True).stdout == b"idle\n", "Slurm")

    subprocess.run(sys.argv[1:], check=True)
    jobs = (home / "jobs").read_text().count("Name=a trial JobState=COMPLETED")
    print(f"Slurm completed {jobs} jobs named 'a trial'")
