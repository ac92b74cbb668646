"""`holds` against rtamt, and requirements in every form of report."""

import csv
import json
import random
import shutil

import numpy as np
import pytest
import rtamt
from log_helpers import ROS2, message
from product import fieldtrial
from rosbags.rosbag2 import StoragePlugin, Writer

SAMPLES = 120
SIGNALS = ["x", "y", "z"]
# Few and short enough for no window to reach the end of a trace, where the two differ on purpose.
DEEPEST, LONGEST_WINDOW = 4, 25


def term(rng, depth=2):
    if depth == 0 or rng.random() < 0.5:
        return rng.choice(SIGNALS)
    first, second = term(rng, depth - 1), term(rng, depth - 1)
    return rng.choice([f"({first} + {second})", f"({first} - {second})", f"abs({first})", f"(1.5 * {first})"])


def formula(rng, depth, is_outermost=False):
    """As we write it and as rtamt does, in samples. Only the outermost operator may go on to the end."""
    if depth == 0:
        text = f"({term(rng)} {rng.choice(['<', '<=', '>', '>='])} {rng.uniform(0, 3):.2f})"
        return text, text
    ahead = ["always", "eventually", "until"]
    operator = rng.choice(
        ahead if is_outermost else [*ahead, "historically", "once", "since", "not", "and", "or", "implies"]
    )
    first, last = sorted(rng.randrange(LONGEST_WINDOW) for _ in range(2))
    windows = [f"[{first / 50} s, {last * 20} ms]", f"[{first}:{last}]"]
    if operator in ("not", "and", "or", "implies") or (operator not in ahead and rng.random() < 0.3):
        windows = ["", ""]
    if is_outermost and rng.random() < 0.15:
        windows, depth = ["", ""], 1
    left, right = formula(rng, rng.randrange(depth)), formula(rng, depth - 1)
    if operator in ("until", "since", "and", "or", "implies"):
        return [f"({left[it]} {operator}{windows[it]} {right[it]})" for it in (0, 1)]
    return [f"({operator}{windows[it]}{right[it]})" for it in (0, 1)]


def write_record(folder, trace):
    """A record of nothing but these positions."""
    with Writer(folder / "bag", version=9, storage_plugin=StoragePlugin.MCAP) as writer:
        types = {"/truth/ugv": "nav_msgs/msg/Odometry", "/events": "std_msgs/msg/String"}
        topics = {topic: writer.add_connection(topic, name, typestore=ROS2) for topic, name in types.items()}

        def write(topic, sample, values):
            data = ROS2.serialize_cdr(message(ROS2, types[topic], values), types[topic])
            writer.write(topics[topic], sample * 20_000_000, data)

        for sample in range(SAMPLES):
            position = {f"pose.pose.position.{name}": values[sample] for name, values in trace.items()}
            write("/truth/ugv", sample, position | {"pose.pose.orientation.w": 1})
        write(
            "/events",
            SAMPLES - 1,
            {"data": json.dumps({"event": "ended", "ending": "time_limit", "digest": "0"})},
        )
    (folder / "bag/bag.mcap").replace(folder / "record.mcap")
    shutil.rmtree(folder / "bag")


def by_rtamt(text, trace):
    specification = rtamt.StlDiscreteTimeOfflineSpecification()
    for name in SIGNALS:
        specification.declare_var(name, "float")
    specification.spec = text
    specification.parse()
    return specification.evaluate({"time": list(range(SAMPLES)), **trace})[0][1]


@pytest.mark.long
def test_a_thousand_random_formulas_have_the_robustness_that_rtamt_gives(tmp_path):
    rng, folder, failures = random.Random(1), tmp_path / "run", 0
    short = ("--set", "time_limit=1 s", "--set", "vehicles.ugv.sensors=[]", "--no-html")
    fieldtrial("run", "first_drive", *short, "--out", folder)
    (folder / "mission.resolved.yaml").unlink()
    for _ in range(50):
        trace = {
            name: (np.cumsum([rng.gauss(0, 0.3) for _ in range(SAMPLES)]) + 1).tolist() for name in SIGNALS
        }
        write_record(folder, trace)
        formulas = [formula(rng, rng.randint(1, DEEPEST), is_outermost=True) for _ in range(20)]
        criteria = [{"metric": "holds", "formula": ours} for ours, _ in formulas]
        (tmp_path / "criteria.yaml").write_text(json.dumps({"version": 1, "criteria": criteria}))
        result = fieldtrial("score", folder, "--criteria", tmp_path / "criteria.yaml")
        metrics = [it for it in result.json["metrics"] if it["name"] == "holds"]
        for metric, (ours, theirs) in zip(metrics, formulas, strict=True):
            expected = by_rtamt(theirs, trace)
            assert metric["value"] == pytest.approx(
                expected if np.isfinite(expected) else np.sign(expected)
            ), ours
            assert metric["passed"] == (expected > 0), ours
            failures += expected < 0
    assert 300 < failures < 700


def test_every_report_has_the_table_of_requirements(tmp_path):
    marked = "<b>R3|=1+1"
    changes = ("--set", "parameters.speed_near_people=2.5", "--set", f"criteria.2.requirement='{marked}'")
    result = fieldtrial("run", "patrol_contract", *changes, "--out", tmp_path)
    failed = [it for it in result.json["requirements"] if it["status"] != "passed"]
    assert failed == [{"id": marked, "status": "failed", "criteria": ["Under 2 m/s within 10 m of a person"]}]
    assert len(result.json["requirements"]) == 10
    page = (tmp_path / "report.html").read_text()
    assert "<td>&lt;b&gt;R3|=1+1</td>" in page and "within 10 m of a person: distance(person)" in page
    assert "| \\<b\\>R3\\|=1+1 |" in (tmp_path / "report.md").read_text()
    assert 'name="requirement" value="R10"' in next(tmp_path.glob("*.xml")).read_text()
    with next(tmp_path.glob("*.csv")).open() as rows:
        assert marked in {row["requirement"] for row in csv.DictReader(rows)}


def test_a_campaign_counts_the_runs_that_meet_each_requirement(tmp_path):
    campaign = {
        "version": 1,
        "missions": ["patrol_contract"],
        "seeds": 2,
        "parameters": {"speed_near_people": [1.5, 2.5]},
    }
    (tmp_path / "campaign.yaml").write_text(json.dumps(campaign))
    result = fieldtrial("campaign", tmp_path / "campaign.yaml", "--out", tmp_path / "out")
    counts = {it["id"]: (it["passed"], it["failed"]) for it in result.json["missions"][0]["requirements"]}
    assert counts == {f"R{number}": (2, 2) if number == 3 else (4, 0) for number in range(1, 11)}
    assert "<td>R3</td>" in (tmp_path / "out/report.html").read_text()
