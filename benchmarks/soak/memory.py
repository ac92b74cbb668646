"""The memory of a run of 24 simulated hours, from its start to its reports.

After `make test`, run `target/tools/bin/python benchmarks/soak/memory.py`.
Further arguments go to `fieldtrial run`.
"""

import json
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil

HERE = Path(__file__).resolve().parent
FIELDTRIAL = str(HERE.parent.parent / "target/release/fieldtrial")
ROUTE = "vehicles.lead.route=[" + "a, b, c, d, " * 445 + "a]"
PARTS = 8


def soak(folder: Path) -> None:
    command = [FIELDTRIAL, "run", str(HERE / "mission.yaml"), "--set", ROUTE, "--out", str(folder)]
    memory: list[float] = []
    with subprocess.Popen([*command, *sys.argv[1:]]) as run:
        while run.poll() is None:
            memory.append(psutil.Process(run.pid).memory_info().rss / 1e6)
            time.sleep(0.5)
    report = json.loads((folder / "report.json").read_text())
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    parts = [memory[len(memory) * part // PARTS : len(memory) * (part + 1) // PARTS] for part in range(PARTS)]
    print(
        f"{report['sim_time_s'] / 3600:.1f} h took {usage.ru_utime + usage.ru_stime:.0f} s of CPU time,"
        f" and left a record of {(folder / 'record.mcap').stat().st_size / 1e6:.0f} MB.",
        f"MB in each part of that time, at most: {', '.join(f'{max(part):.0f}' for part in parts)}.",
        f"The peak was {usage.ru_maxrss * 1024 / 1e6:.0f} MB.",
        sep="\n",
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as parent:
        soak(Path(parent) / "run")
