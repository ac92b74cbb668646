"""What a camera's frames cost, and how well OpenCV can use them, with the plain and the detailed look.

Run it after `make test`:  target/tools/bin/python benchmarks/perception/looks.py
"""

import argparse
import statistics
import time
from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import map_coordinates
from scipy.spatial.transform import Rotation

import fieldtrial

Array = NDArray[Any]

PYRAMID_LEVELS = (3, 0)  # of each pass
LOOKS = ("plain", "detailed")
STEP = 0.1  # s between two frames
ROUTE = [[-100, 0], [-40, 6], [30, -8], [102, 0]]
SITES: dict[str, list[dict[str, Any]]] = {
    "grass": [{"surface": {"is": "grass"}}],
    "dirt": [{"surface": {"is": "dirt"}}],
    "firm ground": [],
    "forest": [
        {"surface": {"is": "grass"}},
        {"trees": {"density": "100 /ha"}},
        {"trees": {"density": "100 /ha", "model": "broadleaf"}},
        {"clear": {"from": {"line": ROUTE, "width": "9 m"}}},
    ],
}


@dataclass
class Drive:
    corners: list[int]
    distance: float
    error: float


def simulation(site: str, look: str, preset: str, **settings: str) -> fieldtrial.Simulation:
    camera = {"look": look, "rate": 1 / STEP, **settings}
    vehicle = {"model": "fed_alpha", "driver": "waypoint", "route": ROUTE, "speed": 3}
    mission = {
        "version": 1,
        "site": {
            "origin": {"lat": 47, "lon": 8},
            "generate": {"size": [600, 400], "relief": 4},
            "layers": SITES[site],
        },
        "vehicles": {"ugv": {**vehicle, "sensors": [{preset: camera}]}},
        "time_limit": 100,
    }
    return fieldtrial.Simulation(mission, seed=1)


def motion_between(before: Array, depth: Array, after: Array, matrix: Array) -> tuple[Array, int]:
    """The motion from one frame to the next, by Lucas-Kanade and PnP, and how many corners agree with it.

    Lucas-Kanade only shifts a window, but the ground also grows as it comes nearer. So a second pass tracks
    into the next frame as warped back by the first estimate.
    """
    is_near = (depth > 0) & (depth < 20)
    mask = cv2.erode(is_near.astype(np.uint8), np.ones((7, 7)))
    corners = cv2.goodFeaturesToTrack(before, 1000, 0.01, 8, mask=mask)
    pixels = np.dstack([*np.indices(depth.shape)[::-1], np.ones(depth.shape)]).astype(np.float32)
    points = pixels @ np.linalg.inv(matrix).T * np.where(is_near, depth, 100)[..., None]
    motion, count = np.eye(4), 0
    for levels in PYRAMID_LEVELS:
        projected = (points @ motion[:3, :3].T + motion[:3, 3]) @ matrix.T
        flow = (projected[..., :2] / projected[..., 2:]).astype(np.float32)
        warped = cv2.remap(after, flow, None, cv2.INTER_CUBIC)
        moved, is_found, _ = cv2.calcOpticalFlowPyrLK(before, warped, corners, None, maxLevel=levels)
        back, is_found_again, _ = cv2.calcOpticalFlowPyrLK(warped, before, moved, None, maxLevel=levels)
        is_kept = (is_found & is_found_again).ravel().astype(bool) & (
            np.abs(back - corners).max((1, 2)) < 0.5
        )
        start, end = corners[is_kept, 0].astype(int), moved[is_kept, 0]
        seen = np.column_stack([map_coordinates(flow[..., axis], end.T[::-1], order=1) for axis in (0, 1)])
        found = cv2.solvePnPRansac(
            points[start[:, 1], start[:, 0]], seen, matrix, None, reprojectionError=1.0
        )
        _, turn, shift, agreeing = found
        if agreeing is not None:
            motion[:3], count = np.hstack([cv2.Rodrigues(turn)[0], shift]), len(agreeing)
    return motion, count


def odometry(site: str, look: str, longest: float = np.inf) -> Drive:
    """Chains the motion from frame to frame. Its error is that of the last position."""
    sim = simulation(site, look, "depth_camera", noise="0.5 %", depth_noise="2 cm")
    matrix = sim.array("camera/camera_info").reshape(3, 3).astype(float)
    first, first_from_camera, place, drive = true_pose(sim), np.eye(4), np.zeros(3), Drive([], 0.0, 0.0)
    while not sim.is_over and drive.distance < longest:
        before, depth = grey(sim), sim.array("camera/depth/image_raw")
        sim.step(STEP)
        if sim.is_over:
            break
        after_from_before, count = motion_between(before, depth, grey(sim), matrix)
        first_from_camera = first_from_camera @ np.linalg.inv(after_from_before)
        last, place = place, (np.linalg.inv(first) @ true_pose(sim))[:3, 3]
        drive.corners.append(count)
        drive.distance += float(np.linalg.norm(place - last))
    drive.error = float(np.linalg.norm(first_from_camera[:3, 3] - place))
    return drive


def grey(sim: fieldtrial.Simulation) -> Array:
    return np.asarray(cv2.cvtColor(sim.array("camera/image_raw"), cv2.COLOR_RGB2GRAY))


def true_pose(sim: fieldtrial.Simulation) -> Array:
    """Of the camera's optical frame."""
    state, pose = sim.true_state("ugv"), np.eye(4)
    assert state is not None
    pose[:3, :3] = Rotation.from_euler("xyz", [state.roll, state.pitch, state.yaw]).as_matrix()
    pose[:3, 3] = [state.x, state.y, state.z]
    edges = {edge.child_frame_id: edge.transform for edge in sim.read("/tf_static").transforms}
    for edge in (edges["ugv/camera"], edges["ugv/camera_optical"]):
        step, turn = np.eye(4), edge.rotation
        step[:3, :3] = Rotation.from_quat([turn.x, turn.y, turn.z, turn.w]).as_matrix()
        step[:3, 3] = [edge.translation.x, edge.translation.y, edge.translation.z]
        pose = pose @ step
    return pose


def costs(site: str, frames: int = 300) -> list[float]:
    """The CPU seconds of a colour frame with each look. They take turns, so that both meet the same load."""
    sims, taken = [simulation(site, look, "camera") for look in LOOKS], [0.0, 0.0]
    for _ in range(frames):
        for index, sim in enumerate(sims):
            start = time.process_time()
            sim.step(STEP)
            taken[index] += (time.process_time() - start) / frames
    return taken


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only-costs", action="store_true")
    only_costs = parser.parse_args().only_costs
    for site in SITES:
        plain, detailed = costs(site)
        print(f"{site}: {1e3 * plain:.1f} ms plain, {1e3 * detailed:.1f} ms detailed: {detailed / plain:.2f}")
        for look in () if only_costs else LOOKS:
            drive = odometry(site, look)
            corners = f"{statistics.median(drive.corners):.0f} corners (at least {min(drive.corners)})"
            drift = 100 * drive.error / drive.distance
            print(f"  {look:8}: {corners}; drift {drift:.2f} % of {drive.distance:.0f} m")


if __name__ == "__main__":
    main()
