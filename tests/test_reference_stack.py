"""The parts of the reference stack that need no ROS, on seeded scenes."""

import numpy as np
import pytest

from cost_map import FAR, CostMap
from geometry import Motion, Pose, direction, evenly, lengths, rotation_of
from pilot import Pilot
from planner import ARC, plan
from pursuit import STOP
from tracker import LOST_AFTER, Tracker
from vehicle import HALF_WIDTH, TIGHTEST_CURVE

AT_ORIGIN = Pose(np.zeros(3), np.eye(3))
STANDING = Motion(AT_ORIGIN, np.zeros(3), np.zeros(3))


def posts(places):
    return np.vstack([np.column_stack([places, np.full(len(places), height)]) for height in (0.0, 1.0)])


def mapped(returns):
    cost_map = CostMap()
    cost_map.update(np.zeros(2), returns)
    return cost_map


def tail_at(place, yaw, share=1.0):
    return place + np.linspace(-1, 2 * share - 1, 60)[:, None] * HALF_WIDTH * direction(yaw + np.pi / 2)


def test_a_quarter_turn_about_z_takes_x_to_y():
    assert rotation_of(0, 0, 0.5**0.5, 0.5**0.5) @ [1, 0, 0] == pytest.approx([0, 1, 0])


@pytest.mark.parametrize("seed", range(5))
def test_clearance_is_the_distance_to_the_nearest_post_and_a_slope_is_no_obstacle(seed):
    random = np.random.default_rng(seed)
    obstacles, places = random.uniform(-30, 30, (40, 2)), random.uniform(-35, 35, (500, 2))
    nearest = lengths(places[:, None] - obstacles).min(axis=1)
    assert mapped(posts(obstacles)).clearance(places) == pytest.approx(nearest.clip(max=FAR), abs=0.71)

    ground = random.uniform(-10, 10, (20_000, 2))
    hillside = np.column_stack([ground, ground @ direction(random.uniform(0, 7)) * np.tan(np.radians(25))])
    assert mapped(hillside).clearance(places).min() == FAR


@pytest.mark.parametrize("seed", range(10))
def test_a_plan_reaches_the_goal_clear_of_posts_by_curves_that_can_be_driven(seed):
    obstacles = np.random.default_rng(seed).uniform([12, -8], [26, 8], (5, 2))
    goal = np.array([36.0, 0.0])
    path = plan(AT_ORIGIN, 3.0, goal, mapped(posts(obstacles)))
    chords = np.diff(path, axis=0)
    assert lengths(path[-1] - goal) <= ARC
    assert lengths(evenly(path, 0.2)[:, None] - obstacles).min() > HALF_WIDTH
    assert np.abs(np.diff(np.arctan2(chords[:, 1], chords[:, 0]))).max() <= TIGHTEST_CURVE * ARC + 1e-9


def test_a_vehicle_that_is_walled_in_stays_where_it_is():
    pilot = Pilot(avoids=True, follows=False)
    pilot.goal, pilot.target_speed = np.array([40.0, 0.0]), 5.0
    assert pilot.command(STANDING).speed == 5
    pilot.see_returns(STANDING, posts(4 * direction(np.linspace(0, 2 * np.pi, 200))))
    assert pilot.command(STANDING) == STOP


def test_the_tracker_keeps_to_its_leader_past_a_decoy_and_behind_cover_and_then_gives_up():
    tracker, decoy = Tracker(np.zeros(2), 0.0, 20.0), tail_at(np.array([50.0, 7.0]), 0.0)
    for frame in range(80):
        place = np.array([20 + 0.8 * frame, 0.0])
        leader = tail_at(place, 0.0, share=0.4 if 40 < frame < 60 else 1.0)
        tracker.update(0.1, np.vstack([leader, decoy]))
        assert frame < 20 or lengths(tracker.place - place) < 0.2
    assert tracker.speed == pytest.approx(8, abs=0.05) and not tracker.is_lost
    tracker.update(LOST_AFTER + 0.1, decoy)
    assert tracker.is_lost
