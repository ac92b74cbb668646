"""What sensors give, judged by programs that we did not write."""

import json
from pathlib import Path

import cv2
import numpy as np
import pytest
from hillside import above_sea, heights_above_file
from kiss_icp.config import load_config
from kiss_icp.kiss_icp import KissICP
from messages import Frames, fields, positions, quaternion, recorded, rotate, stamp, xyz
from product import fieldtrial


@pytest.fixture(autouse=True)
def own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def record(mission, sensors, *settings):
    settings = [f"vehicles.ugv.sensors={sensors}", *settings]
    options = [part for setting in settings for part in ("--set", setting)]
    result = fieldtrial(
        "run", mission, "--record-sensors", "--no-html", "--out", "run", "--overwrite", *options
    )
    assert result.status in (0, 1), result.messages
    topics = recorded("run")
    return topics, Frames(topics["/tf"] + topics["/tf_static"])


@pytest.mark.long
def test_kiss_icp_follows_a_drive_of_300_m_with_under_1_per_cent_of_drift():
    line = [[-150, -30], [-40, -30], [60, 0], [150, 60]]
    wood = [{"trees": {"density": "150 /ha"}}, {"clear": {"from": {"line": line, "width": 9}}}]
    topics, frames = record(
        "first_drive",
        "[{lidar_64: {columns: 512}}, odometry]",
        f"site.layers={json.dumps(wood)}",
        f"vehicles.ugv.route={json.dumps([{'x': x, 'y': y} for x, y in line])}",
        "vehicles.ugv.speed=10",
    )
    clouds = topics["/ugv/lidar/points"]
    # A coarse map, and one thread, take a fraction of the time that its defaults do.
    config = load_config(None)
    config.mapping.voxel_size = 3.0
    config.registration.convergence_criterion, config.registration.max_num_threads = 1e-3, 1
    icp = KissICP(config)
    for cloud in clouds:
        icp.register_frame(positions(cloud), fields(cloud)["time"].astype(float))

    # KISS-ICP deskews to the end of a turn, and starts from the sensor's first pose.
    first_end, last_end = stamp(clouds[0]) + 0.1, stamp(clouds[-1]) + 0.1
    estimated = frames.in_map(icp.last_pose[:3, 3], "ugv/lidar", first_end)
    error = np.linalg.norm(estimated - frames.in_map(np.zeros(3), "ugv/lidar", last_end))
    track = np.array([xyz(state.pose.pose.position) for state in topics["/truth/ugv"]])
    driven = np.linalg.norm(np.diff(track, axis=0), axis=1).sum()
    print(f"{error:.2f} m off after {driven:.0f} m")
    assert driven > 300 and error < 0.01 * driven


def test_opencv_projects_known_points_onto_the_pixels_that_show_them():
    corners = np.array([[0, -1, -1], [0, 1, -1], [0, 1, 1], [0, -1, 1]])
    targets = np.array([[12, 0.4, 1.7], [11, 6.5, 4.0], [10, -6.5, 0.6], [13, -7.0, 5.5]])
    layers = []
    for number, target in enumerate(targets):
        vertices = "".join(f"v {x} {y} {z}\n" for x, y, z in target + 0.15 * corners)
        Path(f"{number}.obj").write_text(vertices + "f 1 2 3 4\n")
        model = {"file": f"{number}.obj", "up": "z", "scale": 1}
        layers.append({"objects": {"from": {"points": [[0, 0]]}, "model": model}})
    camera = {
        "labels": True,
        "intrinsics": {"fx": 410, "fy": 395, "cx": 305.3, "cy": 190.8},
        "distortion": [-0.28, 0.09, 0.002, -0.003, -0.008],
        "mount": {"pitch": "-4 deg", "roll": "3 deg"},
    }
    topics, frames = record(
        "first_drive",
        json.dumps([{"camera": camera}, "odometry"]),
        "site.generate={size: [200, 200]}",
        f"site.layers={json.dumps(layers)}",
        "vehicles.ugv.route=[{x: 0, y: 0}, {x: 50, y: 0}]",
        "time_limit=0.1",
    )
    info, image = topics["/ugv/camera/camera_info"][0], topics["/ugv/camera/instances"][0]
    instances = image.data.view("<i4").reshape(image.height, image.width)
    eye, *axes = frames.in_map(np.vstack([np.zeros(3), np.eye(3)]), image.header.frame_id, stamp(image))
    seen = (targets - eye) @ (np.array(axes) - eye).T

    def project(distortion):
        return cv2.projectPoints(seen, np.zeros(3), np.zeros(3), info.k.reshape(3, 3), distortion)[0][:, 0]

    shown = np.array(
        [np.argwhere(instances == label).mean(axis=0)[::-1] for label in np.unique(instances)[1:]]
    )
    print(f"at most {np.linalg.norm(project(info.d) - shown, axis=1).max():.2f} px off")
    assert np.linalg.norm(project(info.d) - shown, axis=1).max() < 0.5
    assert np.abs(project(np.zeros(5)) - shown).max() > 20


def test_wheels_lidar_and_depth_all_meet_the_ground_of_the_file(mission):
    """Known fault: what is seen parts from what is driven on."""
    # The detailed look puts grass and stones on the ground.
    camera = "{depth_camera: {width: 80, height: 48, look: plain, mount: {pitch: 20 deg}}}"
    sensors = f"[lidar, {camera}, odometry]"
    topics, frames = record(mission, sensors, "time_limit=0.1")
    wheels = np.array([[x, y, 0] for x in (-1.651, 1.651) for y in (-0.9765, 0.9765)])
    origin = topics["/map_origin"][0]
    under_wheels = heights_above_file(frames.in_map(wheels, "ugv/base_link", 0), origin, "dem.tif")
    assert abs(under_wheels.mean()) < 0.01
    for topic in ("/ugv/lidar/points", "/ugv/camera/points"):
        points = frames.cloud_in_map(topics[topic][0])
        assert len(points) > 2000 and np.abs(heights_above_file(points, origin, "dem.tif")).max() < 0.01


def test_twist_and_imu_are_in_the_body_frame_and_add_up_to_the_pose():
    """Known fault: odometry's twist is in the world's frame. The route is a ring on a hillside."""
    ring = [{"x": 40 * np.cos(angle), "y": 40 * np.sin(angle)} for angle in np.arange(9) * np.pi / 4]
    topics, _ = record(
        "first_drive", "[{odometry: {rate: 200}}, imu]", f"vehicles.ugv.route={json.dumps(ring)}"
    )
    odometry = topics["/ugv/odom"]
    twists = np.array([xyz(message.twist.twist.linear) for message in odometry])
    turns = np.array([quaternion(message.pose.pose.orientation) for message in odometry])
    track = np.array([xyz(message.pose.pose.position) for message in odometry])
    assert twists[1000:-1500, 0].min() > 1 and np.abs(twists[:, 1:]).mean() < 0.2
    velocities = rotate(turns, twists)
    assert np.abs(track[0] + np.cumsum(velocities, axis=0) / 200 - track).max() < 0.05

    imu = topics["/ugv/imu/data"]
    felt = rotate(turns, np.array([xyz(message.linear_acceleration) for message in imu])) - (0, 0, 9.80665)
    assert np.abs(np.cumsum(felt, axis=0) / 200 - velocities).max() < 0.05


def test_another_sensor_or_rate_changes_neither_the_path_nor_the_noise_of_the_rest():
    """Known fault: changing the tick to suit a sensor changes how vehicles move."""
    noisy = "{imu: {noise: {acceleration: 0.1}}}, {lidar: {columns: 90, noise: 2 cm}}"

    def drive(sensors):
        topics, _ = record("first_drive", sensors, "time_limit=2")
        path = [xyz(state.pose.pose.position) for state in topics["/truth/ugv"]]
        felt = [xyz(message.linear_acceleration) for message in topics["/ugv/imu/data"]]
        return np.vstack([*path, *felt, *map(positions, topics["/ugv/lidar/points"])])

    plain = drive(f"[{noisy}, {{gnss: {{rate: 5}}}}]")
    assert np.array_equal(plain, drive(f"[{{camera: {{width: 32, height: 32, rate: 7}}}}, {noisy}, gnss]"))


def test_every_sensor_is_recorded_in_frames_that_lead_to_the_map():
    small = "width: 32, height: 24"
    sensors = (
        f"[odometry, imu, gnss, scan, detector, {{stereo_camera: {{{small}, depth: true, labels: true}}}}]"
    )
    topics, frames = record("first_drive", sensors, "time_limit=0.3")
    left, right = (topics[f"/ugv/camera/{side}/camera_info"][0] for side in ("left", "right"))
    eyes = [frames.in_map(np.zeros(3), info.header.frame_id, 0) for info in (left, right)]
    assert np.linalg.norm(eyes[0] - eyes[1]) == pytest.approx(-right.p[3] / right.p[0]) == pytest.approx(0.12)
    encodings = [topics[f"/ugv/camera/{topic}"][0].encoding for topic in ("depth/image_raw", "classes")]
    assert encodings == ["32FC1", "mono8"] and len(topics["/ugv/scan"][0].ranges) == 720
    fix, origin = topics["/ugv/gnss/fix"][0], topics["/map_origin"][0]
    antenna = frames.in_map(np.zeros(3), fix.header.frame_id, 0)
    assert fix.altitude - origin.altitude == pytest.approx(antenna[2]) and fix.position_covariance_type == 2
    assert "class" in fields(topics["/ugv/detector/objects"][0]).dtype.names


def test_ros_reads_a_battery_and_an_rtk_fix():
    battery = "vehicles.ugv.battery={capacity: 4.8 kWh, charge: 50 %, voltage: 48 V, load: 480 W}"
    topics, _ = record("first_drive", "[gnss: {receiver: rtk}]", "time_limit=0.3", battery)
    state, fix = topics["/ugv/battery"][0], topics["/ugv/gnss/fix"][0]
    assert (state.voltage, state.current, state.charge, state.capacity) == (48, -10, 50, 100)
    assert state.percentage == 0.5 and state.present
    assert state.power_supply_status == 2
    assert fix.status.status == 2


def test_altitudes_are_above_the_ellipsoid_by_gdals_geoid_or_by_the_users():
    def altitudes(*settings):
        topics, _ = record("first_drive", "[{gnss: {noise: {vertical: 0}}}]", "time_limit=0.3", *settings)
        return topics["/map_origin"][0], topics["/ugv/gnss/fix"][0].altitude

    (at_zero, fix_at_zero), (origin, fix) = altitudes("site.geoid_height=0"), altitudes()
    assert above_sea(origin) == pytest.approx(at_zero.altitude, abs=0.002)
    assert (
        fix - fix_at_zero == pytest.approx(origin.altitude - at_zero.altitude) and abs(fix - fix_at_zero) > 20
    )
