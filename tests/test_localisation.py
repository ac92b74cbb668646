"""The error of the pose that a real ROS node publishes, against evo."""

import json

import numpy as np
import pytest
from evo.core import metrics
from evo.core.trajectory import PoseTrajectory3D
from product import ROOT, fieldtrial

pytestmark = pytest.mark.real_time


def trajectory(file):
    rows = np.loadtxt(file)
    return PoseTrajectory3D(rows[:, 1:4], rows[:, [7, 4, 5, 6]], rows[:, 0])


@pytest.mark.parametrize("frame", ["map", "camera_init"])
def test_evo_agrees_with_the_report(tmp_path, frame):
    vehicle = {
        "model": "fed_alpha",
        "driver": "ros",
        "sensors": ["odometry"],
        "route": [[0, 0], [190, 0]],
        "speed": 6,
    }
    mission = {
        "version": 1,
        "site": {"origin": {"lat": 47, "lon": 8}, "generate": {"size": [400, 400]}},
        "vehicles": {"ugv": vehicle},
        "ros": {"topics": {"/ugv/pose_estimate": "/amcl_pose"}},
        "time_limit": 15,
    }
    (tmp_path / "mission.yaml").write_text(json.dumps(mission))
    stack = f"python3 {ROOT}/tests/ros/drifting_localisation.py {frame} {tmp_path}"
    result = fieldtrial("run", "mission.yaml", "--stack", stack, "--no-html", "--out", "run", cwd=tmp_path)

    true, estimated = (trajectory(tmp_path / f"{name}.tum") for name in ("true", "estimated"))
    if frame != "map":
        estimated.align_origin(true)
    absolute = metrics.APE(metrics.PoseRelation.translation_part)
    relative = metrics.RPE(
        metrics.PoseRelation.translation_part, 10, metrics.Unit.meters, pairs_from_reference=True
    )
    for metric in (absolute, relative):
        metric.process_data((true, estimated))
    for name, statistic in [("rms", "rmse"), ("max", "max")]:
        expected = absolute.get_all_statistics()[statistic]
        assert result.metric(f"localisation_error_{name}") == pytest.approx(expected, rel=0.01)
    assert result.metric("localisation_drift") == pytest.approx(
        10 * relative.get_all_statistics()["mean"], rel=0.15
    )
    assert fieldtrial("replay", "run", cwd=tmp_path).json["metrics"] == result.json["metrics"]
