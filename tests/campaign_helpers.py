"""What the tests of campaigns share."""

import json
import time
from contextlib import suppress
from pathlib import Path

from product import ROOT, TIMEOUT

EXAMPLES = ROOT / "examples/campaigns"


def write_campaign(folder, **keys):
    """Of the example's emergency stop, unless it says otherwise."""
    # Half of its run-up is enough to reach any speed that the tests ask for.
    mission = (EXAMPLES / "emergency_stop.yaml").read_text().replace("[[-200, 0]", "[[-100, 0]")
    (folder / "emergency_stop.yaml").write_text(mission)
    campaign = {"version": 1, "missions": ["emergency_stop.yaml"], **keys}
    (folder / "campaign.yaml").write_text(json.dumps(campaign, indent=1, ensure_ascii=False))
    return folder / "campaign.yaml"


def journal(folder):
    """The ids of the runs that are recorded, as often as they are."""
    with suppress(FileNotFoundError):
        return [json.loads(line)["run"] for line in (folder / "results.jsonl").read_text().split("\n")[:-1]]
    return []


def wait_until(condition):
    deadline = time.monotonic() + TIMEOUT
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def processes_of(folder):
    """The ids of all that the runs of the campaign in a folder have started."""
    found = []
    for process in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            if f"FIELDTRIAL_RUN={folder}/".encode() in (process / "environ").read_bytes():
                found.append(int(process.name))
    return found
