"""Follows each page of the manual as a reader would: in an empty folder, from its first block to its last.

`docs_pages` describes the directions that the blocks carry.
"""

import contextlib
import json
import os
import re
import signal
import subprocess
import textwrap
import threading
from pathlib import Path

import yaml
from docs_inputs import BASES, write_inputs
from docs_pages import PAGES, blocks, for_each
from product import FIELDTRIAL, ROOT, TIMEOUT, fieldtrial
from python_helpers import COMMAND


def steps_of(page):
    has_a_test = (block for block in blocks(page) if block.language == "sh" or block.directions)
    return [block for block in has_a_test if block.get("skip") is None]


def program():
    """A reader who has written Python files is in the virtual environment of the Python package."""
    is_in_python = any("import fieldtrial" in file.read_text() for file in Path.cwd().glob("*.py"))
    return COMMAND if is_in_python else FIELDTRIAL


@contextlib.contextmanager
def shell(script):
    """Each script has a network of its own, so that pages can be tested side by side."""
    command = [ROOT / "scripts/in-private-network", "bash", "-eo", "pipefail", "-c", script]
    settings = {"PATH": f"{program().parent}:{os.environ['PATH']}", "HOME": str(Path.cwd())}
    pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    with subprocess.Popen(
        command, env=os.environ | settings, text=True, start_new_session=True, **pipes
    ) as process:

        def stop():
            if process.poll() is None:
                os.killpg(process.pid, signal.SIGKILL)

        watchdog = threading.Timer(TIMEOUT, stop)
        watchdog.start()
        try:
            yield process
        finally:
            watchdog.cancel()
            stop()


def run(script, place, status=0):
    with shell(script) as process:
        output = process.communicate()[0]
    assert process.returncode == status, f"{place}\n{script}\n{output}"
    return output


def run_block(block):
    script = re.sub(r" +# .*", "", block.text)
    for replacement in block.all("replace"):
        old, new = replacement.split(" => ")
        assert old in script, f"{block.place} has no `{old}`"
        script = script.replace(old, new)
    for flags in block.all("add"):
        script = re.sub(r"^(fieldtrial .*)", rf"\1 {flags}", script, flags=re.MULTILINE)

    if awaited := block.get("serves"):
        with shell(script) as process:
            assert any(awaited in line for line in process.stdout), f"{block.place} ended"
        return ""
    status = int(block.get("status", 0))
    assert status == 0 or script.count("\n") == 1, f"{block.place}: which command has that status?"
    return run(script, block.place, status)


def compare_output(block, output):
    printed = (line.split() for line in output.splitlines())
    for line in block.text.splitlines():
        if line not in ("", "..."):
            assert line.split() in printed, f"{block.place}: this line was not printed:\n{line}\n\n{output}"


def load(place, *command):
    result = fieldtrial(*command, program=program())
    assert result.status == 0, f"{place}\n{result.messages}"


def write_file(block, later_blocks):
    path = Path(block.get("file") or block.get("append to"))
    path.write_text((path.read_text() if block.get("append to") else "") + block.text)
    keys = yaml.safe_load(path.read_text()) if block.language == "yaml" else {}
    if "missions" in keys:
        load(block.place, "campaign", path, "--check", "--trust")
    elif "vehicles" in keys:
        load(block.place, "check", path, "--trust")
    else:
        assert any(path.name in later.text for later in later_blocks), f"{block.place}: nothing reads it"


def check_part_of_mission(block):
    parts = block.text.splitlines(keepends=True) if block.get("each line under") else [block.text]
    path = block.get("under") or block.get("each line under")
    base = BASES[block.get("mission")]
    Path("base.yaml").write_text(f"version: 1\n{base}")
    for part in parts:
        for key in reversed(path.split(".") if path else []):
            part = f"{key}:\n{textwrap.indent(part, '  ')}"
        Path("part.yaml").write_text(f"version: 1\n{'include: [base.yaml]' if base else ''}\n{part}")
        load(block.place, "check", "part.yaml")


@for_each([page for page in PAGES if steps_of(page)])
def test_the_examples_work(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    steps = steps_of(page)
    write_inputs(
        " ".join(f"{step.text} {step.directions} {BASES.get(step.get('mission'))}" for step in steps)
    )
    output = ""
    for index, block in enumerate(steps):
        for script in block.all("before"):
            run(script, block.place)
        if block.language == "sh":
            output = run_block(block)
        elif block.all("output"):
            compare_output(block, output)
        elif block.get("mission"):
            check_part_of_mission(block)
        else:
            write_file(block, steps[index + 1 :])


def test_the_example_follower_repeats_itself_in_lock_step(mission):
    flags = "--set vehicles.ugv.driver=ros --set ros.lock_step=100ms"
    Path("examples").symlink_to(ROOT / "examples")
    script = f"fieldtrial run {mission.name} {flags} --no-html --stack 'python3 examples/route_follower.py'"
    reports = []
    for folder in ("first", "second"):
        run(f"{script} --out {folder}", "examples/route_follower.py")
        reports.append(json.loads(Path(folder, "report.json").read_text()))
    assert reports[0]["digest"] == reports[1]["digest"]
