"""Runs a command beside a one-node Slurm of its own, until the queue is empty: slurm.py FOLDER COMMAND...

Run it as root, in a private network namespace.
"""

import os
import subprocess
import sys
import time
from contextlib import ExitStack
from pathlib import Path

CONFIGURATION = """
ClusterName=test
SlurmctldHost=localhost
SlurmUser=root
AuthInfo=socket={folder}/munge.sock
StateSaveLocation={folder}/state
SlurmdSpoolDir={folder}/spool
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/slurmd.pid
ProctrackType=proctrack/linuxproc
SelectType=select/cons_tres
SchedulerParameters=sched_interval=1,batch_sched_delay=0
SlurmdParameters=config_overrides
NodeName=localhost CPUs=2
PartitionName=all Nodes=ALL Default=YES
"""


def output(*command):
    return subprocess.run(command, capture_output=True, text=True).stdout.strip()


def wait_until(condition):
    deadline = time.monotonic() + 300
    while not condition():
        assert time.monotonic() < deadline, output("squeue") + output("sinfo")
        time.sleep(0.2)


def main(folder, *command):
    folder = Path(folder)
    folder.mkdir()
    (folder / "slurm.conf").write_text(CONFIGURATION.format(folder=folder))
    (folder / "key").write_bytes(os.urandom(128))
    os.environ["SLURM_CONF"] = str(folder / "slurm.conf")
    # The resolver gives no IPv4 address to a host that has only 127.0.0.1.
    subprocess.run(["ip", "address", "add", "127.0.0.2/8", "dev", "lo"], check=True)
    files = {"socket": "munge.sock", "key-file": "key", "pid-file": "munge.pid", "seed-file": "seed"}

    with ExitStack() as daemons, (folder / "daemons.log").open("w") as log:

        def start(*words):
            daemon = daemons.enter_context(subprocess.Popen(words, stdout=log, stderr=log))
            daemons.callback(daemon.terminate)

        start("munged", "-F", "--force", *(f"--{flag}={folder / name}" for flag, name in files.items()))
        wait_until((folder / "munge.sock").exists)
        start("slurmctld", "-D", "-c")
        start("slurmd", "-D", "-N", "localhost")
        wait_until(lambda: output("sinfo", "--noheader", "--format=%T") == "idle")
        job = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout.strip()
        wait_until(lambda: not output("squeue", "--noheader"))
        print(output("scontrol", "show", "job", job))


if __name__ == "__main__":
    main(*sys.argv[1:])
