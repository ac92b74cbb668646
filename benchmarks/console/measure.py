"""What it costs a run in real time to be watched: by the viewer, by a browser, and by one that has stalled.

After `make test`, run `xvfb-run target/tools/bin/python benchmarks/console/measure.py`.
"""

import json
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil
from playwright.sync_api import sync_playwright

HERE = Path(__file__).resolve().parent
FIELDTRIAL = str(HERE.parent.parent / "target/release/fieldtrial")
STACK = [
    "--rosbridge",
    "0",
    "--stack",
    f"{sys.executable} {HERE.parent.parent}/examples/rosbridge_follower.py",
]
SETTLING = 10


def follow(title: str, run: int, folder: Path) -> None:
    """Samples the run's memory from when it has settled until it has its report."""
    time.sleep(SETTLING)
    memory = []
    while not (reports := list(folder.glob("runs/*/report.json"))):
        with suppress(psutil.NoSuchProcess):
            memory.append(psutil.Process(run).memory_info().rss / 1e6)
        time.sleep(0.5)
    report, half = json.loads(reports[0].read_text()), len(memory) // 2
    early, late = max(memory[:half]), max(memory[half:-2])
    print(
        f"{title}: {report['verdict']} after {report['sim_time_s']:.1f} s,"
        f" with a lag of {report['link']['lag_s']:.2f} s;"
        f" at most {early:.0f} MB in the first half, and {late:.0f} MB in the second"
    )


@contextmanager
def started(*arguments: str) -> Iterator[tuple[subprocess.Popen[str], Path]]:
    with tempfile.TemporaryDirectory() as folder:
        shutil.copy(HERE / "mission.yaml", folder)
        command = [FIELDTRIAL, *arguments, *STACK]
        with subprocess.Popen(
            command, cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True
        ) as process:
            try:
                yield process, Path(folder)
            finally:
                time.sleep(3)
                process.terminate()


def with_browser(title: str, stalls: bool) -> None:
    with started("console", "--listen", "0", "--") as (console, folder), sync_playwright() as playwright:
        assert console.stdout
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.goto(console.stdout.readline().split()[-1])
        page.locator("#map image").nth(1).wait_for()
        page.get_by_role("button", name="Start").click()
        page.wait_for_function("() => document.getElementById('camera').naturalWidth > 0")
        [run] = psutil.Process(console.pid).children()
        own = {console.pid, run.pid, *(member.pid for member in run.children(recursive=True))}
        browser = [member for member in psutil.Process().children(recursive=True) if member.pid not in own]
        for member in browser if stalls else []:
            member.suspend()
        try:
            follow(title, run.pid, folder)
        finally:
            for member in browser if stalls else []:
                member.resume()


if __name__ == "__main__":
    with started("run", "mission.yaml") as (run, folder):
        follow("unwatched", run.pid, folder)
    with started("run", "mission.yaml", "--view") as (run, folder):
        follow("the viewer", run.pid, folder)
    with_browser("a browser that watches", stalls=False)
    with_browser("a browser that has stalled", stalls=True)
