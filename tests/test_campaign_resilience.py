"""However a campaign is split up, killed or disturbed, it gives the same result or says why it cannot."""

import os
import shutil
import signal
import subprocess
import sys

import pytest
import yaml
from campaign_helpers import EXAMPLES, journal, processes_of, wait_until, write_campaign
from product import FIELDTRIAL, ROOT, TIMEOUT, fieldtrial, finish, start

ENDLESS = {"time_limit": "500 h", "phases.1.until": {"time": "400 h"}}
ON_PATH = {**os.environ, "PATH": f"{FIELDTRIAL.parent}:{os.environ['PATH']}"}


@pytest.fixture(scope="module")
def baseline(tmp_path_factory):
    """A campaign with missions, seeds, drawn points and a search, and its report from one worker."""
    folder = tmp_path_factory.mktemp("baseline")
    file = write_campaign(
        folder,
        missions=[
            "emergency_stop.yaml",
            {"mission": "emergency_stop.yaml", "name": "far", "set": {"parameters.distance": "200 m"}},
        ],
        seeds=2,
        parameters={
            "speed": {"between": ["25 km/h", "50 km/h"], "search": "7 km/h"},
            "friction": {"between": [0.15, 0.25]},
        },
        sampling={"latin_hypercube": 2},
        keep="all",
        pass_rate="90 %",
    )
    result = fieldtrial("campaign", file, "--out", folder / "out", "--workers", 1)
    assert result.status == 1 and len(result.json["runs"]) > 24, result.messages
    return file, reports(folder / "out")


def reports(folder):
    return [(folder / f"report.{form}").read_text() for form in ("json", "junit.xml", "csv", "html")]


@pytest.fixture(scope="module")
def shards(baseline, tmp_path_factory):
    """Each run by the command of a Kubernetes pod, from a copy of the files of its own."""
    job = yaml.safe_load((EXAMPLES / "kubernetes.yaml").read_text())["spec"]
    (container,) = job["template"]["spec"]["containers"]
    environment = ON_PATH | {variable["name"]: variable["value"] for variable in container["env"]}
    folders = []
    for index in range(job["completions"]):
        folder = tmp_path_factory.mktemp("pod")
        for file in baseline[0].parent.glob("*.yaml"):
            shutil.copy(file, folder)
        own = environment | {"JOB_COMPLETION_INDEX": str(index)}
        subprocess.run(container["args"], env=own, cwd=folder, check=True, timeout=TIMEOUT)
        folders.append(folder / f"results/shard-{index + 1}-of-3")
    return folders


@pytest.mark.long
def test_three_shards_merge_to_the_same_reports(baseline, shards, tmp_path):
    assert fieldtrial("campaign", "merge", *reversed(shards), "--out", tmp_path).status == 1
    assert reports(tmp_path) == baseline[1]
    assert sorted(journal(tmp_path)) == sorted(run for shard in shards for run in journal(shard))


def test_merging_names_missing_doubled_unfinished_and_foreign_shards(baseline, shards, tmp_path):
    def refusal(*folders):
        result = fieldtrial("campaign", "merge", *folders, "--out", tmp_path / "merged")
        assert result.status == 2 and not (tmp_path / "merged").exists()
        return result.messages

    assert "shards 1/3, 3/3 are missing" in refusal(shards[1])
    copy = shutil.copytree(shards[1], tmp_path / "copy")
    assert f"shard 2/3 is doubled: it is in {shards[1]} and {copy}" in refusal(*shards, copy)
    (copy / "results.jsonl").write_bytes((shards[1] / "results.jsonl").read_bytes()[:-9])
    assert "is unfinished, with 1 run due" in refusal(shards[0], copy, shards[2])
    assert fieldtrial("campaign", "report", copy).status == 3
    fieldtrial("campaign", baseline[0], "--set", "seeds=1", "--shard", "3/3", "--out", tmp_path / "other")
    assert "differ in `seeds`" in refusal(*shards[:2], tmp_path / "other")


def test_after_kill_9_it_resumes_with_no_run_repeated_or_lost(baseline, tmp_path):
    finished = {}
    for recorded in (2, 9, 20):
        campaign = start("campaign", baseline[0], "--out", tmp_path)
        wait_until(lambda: len(journal(tmp_path)) >= recorded)  # noqa: B023
        campaign.kill()
        campaign.communicate()
        wait_until(lambda: not processes_of(tmp_path))
        finished = {run: run.stat().st_mtime_ns for run in tmp_path.glob("runs/*/run.log")} | finished
        finished = {log: time for log, time in finished.items() if log.with_name("report.json").exists()}
    # As if the kill had come while the last result was being written.
    os.truncate(tmp_path / "results.jsonl", (tmp_path / "results.jsonl").stat().st_size - 9)

    result = fieldtrial("campaign", baseline[0], "--out", tmp_path)
    assert reports(tmp_path) == baseline[1] and "Going on" in result.messages
    assert sorted(journal(tmp_path)) == sorted(run["id"] for run in result.json["runs"])
    assert finished == {log: log.stat().st_mtime_ns for log in finished}


@pytest.mark.real_time
@pytest.mark.long
def test_a_job_array_on_slurm_gives_the_same_reports(baseline, tmp_path):
    can_run = shutil.which("sbatch") and subprocess.run(["unshare", "--net", "true"]).returncode == 0
    if not can_run or os.stat("/").st_uid != 0:
        pytest.skip("a Slurm of the test's own needs slurm-wlm, root and a network namespace")
    slurm = [ROOT / "scripts/in-private-network", sys.executable, ROOT / "tests/slurm.py", tmp_path / "slurm"]
    submit = [EXAMPLES / "submit-to-slurm", baseline[0], tmp_path / "100% of it", "3"]
    job = subprocess.run([*slurm, *submit], env=ON_PATH, capture_output=True, text=True)
    assert "ExitCode=1:0" in job.stdout, job.stdout + job.stderr
    assert reports(tmp_path / "100% of it") == baseline[1]


@pytest.mark.parametrize("ending", [signal.SIGKILL, signal.SIGINT])
def test_runs_end_with_their_campaign_which_has_its_folder_to_itself(tmp_path, ending):
    file, out = write_campaign(tmp_path, seeds=2, set=ENDLESS), tmp_path / "out"
    campaign = start("campaign", file, "--out", out, "--workers", 2)
    try:
        wait_until(lambda: len(list(out.glob("runs/*/record.mcap"))) == 2)
        assert "campaign is writing" in fieldtrial("campaign", file, "--out", out).messages
    finally:
        campaign.send_signal(ending)
    campaign.communicate()
    wait_until(lambda: not processes_of(out))
    assert journal(out) == [] and not list(out.glob("runs/*/report.json"))


def test_broken_runs_do_not_end_it_and_are_made_again_only_when_asked(tmp_path):
    # The route leaves the site only if both of these are so.
    parameters = {"site.generate.size.0": ["600 m", "500 m"], "vehicles.ugv.route.1.0": [240, 290]}
    file, out = write_campaign(tmp_path, parameters=parameters), tmp_path / "out"
    result = fieldtrial("campaign", file, "--out", out)
    assert [run["verdict"] for run in result.json["runs"]] == ["pass", "pass", "pass", "invalid"]
    assert result.status == 3 and "emergency_stop.yaml" in result.json["runs"][3]["reasons"][0]
    assert f"the first invalid run is {result.json['runs'][3]['id']}: " in result.messages
    assert fieldtrial("campaign", file, "--out", out).status == 3 and len(journal(out)) == 4
    assert fieldtrial("campaign", file, "--out", out, "--retry-invalid").status == 3
    assert journal(out)[4:] == [result.json["runs"][3]["id"]]


def test_a_run_that_crashes_is_invalid_and_the_next_is_made(tmp_path):
    parameters = {"phases.1.until": [{"time": "400 h"}, {"stopped": "ugv"}]}
    file, out = write_campaign(tmp_path, set={"time_limit": "500 h"}, parameters=parameters), tmp_path / "out"
    campaign = start("campaign", file, "--out", out, "--workers", 1)
    wait_until(lambda: processes_of(out))
    os.kill(*processes_of(out), signal.SIGKILL)
    crashed, next_run = finish(campaign).json["runs"]
    assert (crashed["verdict"], next_run["verdict"]) == ("invalid", "pass")
    assert "SIGKILL" in crashed["reasons"][0]


def test_a_crash_after_other_runs_in_the_same_process_harms_only_its_own(tmp_path):
    parameters = {"phases.1.until": [{"stopped": "ugv"}, {"time": "400 h"}, {"time": "30 s"}]}
    file = write_campaign(tmp_path, set={"time_limit": "500 h"}, parameters=parameters, keep="all")
    out = tmp_path / "out"
    campaign = start("campaign", file, "--out", out, "--workers", 1)
    wait_until(lambda: len(list(out.glob("runs/*/record.mcap"))) == 2)
    os.kill(*processes_of(out), signal.SIGKILL)
    assert [run["verdict"] == "invalid" for run in finish(campaign).json["runs"]] == [False, True, False]


def test_results_are_never_mixed_with_those_of_a_changed_campaign_or_mission(tmp_path):
    file, out, mission = write_campaign(tmp_path), tmp_path / "out", tmp_path / "emergency_stop.yaml"
    assert fieldtrial("campaign", file, "--out", out).status == 0
    assert "a change to `seeds`" in fieldtrial("campaign", file, "--out", out, "--set", "seeds=2").messages
    mission.write_text(mission.read_text().replace("speed: 30 km/h", "speed: 50 km/h"))
    refused = fieldtrial("campaign", file, "--out", out)
    assert refused.status == 2 and "a change to emergency_stop.yaml" in refused.messages
    (out / "runs/notes.txt").write_text("mine")
    assert fieldtrial("campaign", file, "--out", out, "--overwrite").status == 1
    assert len(journal(out)) == 1 and (out / "runs/notes.txt").exists()


def test_a_mission_that_is_saved_halfway_stops_it(tmp_path):
    file, out, mission = (
        write_campaign(tmp_path, seeds=5000),
        tmp_path / "out",
        tmp_path / "emergency_stop.yaml",
    )
    campaign = start("campaign", file, "--out", out)
    wait_until(lambda: journal(out))
    mission.write_text(mission.read_text().replace("speed: 30 km/h", "speed: 50.0 km/h"))
    result = finish(campaign)
    assert result.status == 3 and "emergency_stop.yaml changed while the campaign ran" in result.messages
    sample = fieldtrial("campaign", "report", out).json["sample"]
    assert sample["passed"] > 0 == sample["failed"] + sample["invalid"]
    assert all('"verdict": "pass"' in report.read_text() for report in out.glob("runs/*/report.json"))
