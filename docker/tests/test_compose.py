"""`docker compose up --exit-code-from sim` on a real engine. Run these with `make compose-test`."""

import json
import signal

import pytest
from compose import HERE, IMAGE, docker
from junitparser import JUnitXml
from rosbags.highlevel import AnyReader

# Each needs most of a core to keep up, so they take turns.
heavy = pytest.mark.xdist_group("heavy")


def problems_in_junit(assessment):
    suites = JUnitXml.fromfile(str(assessment.results / "report.junit.xml"))
    return [result.message for suite in suites for case in suite for result in case.result]


def test_the_installed_deb_runs_a_mission_without_root_files_or_network():
    run = ("run", "--rm", "--network", "none", IMAGE)
    assert docker(*run, "sh", "-c", "id -u && ls -A") == "10001\n"
    assert json.loads(docker(*run, "fieldtrial", "run", "turn_and_park", "--json"))["verdict"] == "pass"


@pytest.mark.long
@heavy
def test_the_reference_stack_passes_and_the_reports_are_the_users(assessment):
    assessment.start()
    assert assessment.status() == 0
    assert assessment.report()["verdict"] == "pass"
    assert problems_in_junit(assessment) == []
    assert "</html>" in (assessment.results / "report.html").read_text()
    files = [assessment.folder, assessment.results, *assessment.results.iterdir()]
    assert len({(file.stat().st_uid, file.stat().st_gid) for file in files}) == 1


def test_a_stack_that_leaves_the_route_fails(assessment, counting_stack):
    bend = "--set 'vehicles.ugv.route=[{x: 0, y: 0}, {x: 5, y: 0}, {x: 10, y: 8}]' --set time_limit=8s"
    assessment.start(**counting_stack, RUN_FLAGS=bend)
    assert assessment.status() == 1
    assert assessment.report()["verdict"] == "fail"
    assert problems_in_junit(assessment)


def test_a_mission_that_no_stack_drives_is_refused(assessment):
    assessment.start(MISSION="first_drive")
    assert assessment.status() == 2
    assert not assessment.results.exists()


@pytest.mark.parametrize("failure", ["killed", "cut off"])
@pytest.mark.long
def test_a_stack_that_is_lost_in_mid_run_fails_and_the_report_says_why(assessment, counting_stack, failure):
    assessment.start(**counting_stack, RUN_FLAGS="--set ros.patience=2s")
    assessment.wait_until_under_way()
    if failure == "killed":
        docker("kill", assessment.container("stack"))
    else:
        docker("network", "disconnect", f"{assessment.name}_default", assessment.container("stack"))
    assert assessment.status() == 1
    report = assessment.report()
    assert report["verdict"] == "fail"
    assert "the stack left the network" in report["ending"]
    assert report["ending"] in report["reasons"]
    assert "the stack left the network" in (assessment.results / "report.html").read_text()
    assert problems_in_junit(assessment)


@pytest.mark.parametrize("stopped", ["container", "compose"])
def test_sigterm_ends_the_run_as_invalid_with_its_record_whole(assessment, counting_stack, stopped):
    assessment.start(**counting_stack)
    assessment.wait_until_under_way()
    if stopped == "container":
        docker("kill", "--signal", "TERM", assessment.container("sim"))
    else:
        assessment.process.send_signal(signal.SIGTERM)
    assert assessment.status() != 0
    assert docker("wait", assessment.container("sim")) == "3\n"
    report = assessment.report()
    assert report["verdict"] == "invalid" and report["sim_time_s"] > 0
    assert "interrupted" in problems_in_junit(assessment)[0]
    with AnyReader([assessment.results / "record.mcap"]) as record:
        assert len(list(record.messages())) == record.message_count > 0


@heavy
def test_whole_clouds_cross_between_containers_of_different_users(assessment, counting_stack, request):
    # With other tests on the machine, the simulator may not keep up with real time.
    asked = request.config.getoption("--clouds")
    clouds, rate = (asked, 1) if asked else (30, 0.5)
    # It looks down, so that every ray returns. The route lasts a few seconds longer than the clouds take.
    lidar = "--set 'vehicles.ugv.sensors.0={lidar_128: {elevation: [-45 deg, -5 deg]}}'"
    flags = f"{lidar} --set vehicles.ugv.route.1.x={clouds * 0.3 + 10} --rate {rate}"
    assessment.start(**counting_stack, RUN_FLAGS=flags)
    assert assessment.status() == 0
    assert assessment.results.stat().st_uid != 4242
    assert f"user 4242 got {clouds} of {clouds} clouds of {128 * 1024} points" in assessment.compose(
        "logs", "stack"
    )


def test_data_crosses_between_containers_that_look_like_one_host(assessment, counting_stack):
    assessment.command += ["--file", HERE / "one_address.yaml"]
    assessment.start(**counting_stack, RUN_FLAGS="--set vehicles.ugv.route.1.x=8")
    assert assessment.status() == 0


def test_a_stack_of_another_distribution_is_refused_unless_that_is_wanted(
    assessment, counting_stack, tmp_path
):
    image = f"{IMAGE}-other"
    # It only claims to be another.
    recipe = f"FROM {counting_stack['STACK_IMAGE']}\nENV ROS_DISTRO=humble\n"
    command = '["env", "ROS_DISTRO=jazzy", "fieldtrial-entrypoint", "python3", "/counting_stack.py"]'
    (tmp_path / "Dockerfile").write_text(f"{recipe}ENTRYPOINT {command}\n")
    docker("build", "--quiet", "--tag", image, tmp_path)
    try:
        settings = counting_stack | {"STACK_IMAGE": image, "RUN_FLAGS": "--set time_limit=1s"}
        assessment.start(**settings)
        assert assessment.status() == 2 and not assessment.results.exists()
        assert "has ROS 2 humble, and the simulator's has jazzy" in assessment.compose("logs", "sim")
        assessment.start(**settings, MIX_DISTROS="true")
        assert assessment.status() == 1 and assessment.report()["sim_time_s"] == 1
    finally:
        assessment.compose("down", "--timeout", "1")
        docker("rmi", image)
