"""Follows a path by pure pursuit, no faster than its curves allow."""

import math
from typing import NamedTuple

import numpy as np

from geometry import Array, Motion, evenly, lengths, points_at, stations
from vehicle import BRAKING, CORNERING, TIGHTEST_CURVE, rear_axle

LEAST_LOOK_AHEAD = 4.0  # m
LOOK_AHEAD_TIME = 0.7  # s
CURVE_SPAN = 5.0  # m over which a curve is measured


class Command(NamedTuple):
    speed: float
    yaw_rate: float


STOP = Command(0.0, 0.0)


def pursue(path: Array, motion: Motion, speed: float) -> Command:
    """The path starts beside the rear axle."""
    pose = motion.pose
    target = points_at(path, max(LEAST_LOOK_AHEAD, LOOK_AHEAD_TIME * motion.velocity[0]))
    x, y = target - rear_axle(pose)
    curve = 2 * math.sin(math.atan2(y, x) - pose.yaw) / max(math.hypot(x, y), 1.0)
    speed = min(speed, speed_for_curves(path))
    return Command(speed, speed * float(np.clip(curve, -TIGHTEST_CURVE, TIGHTEST_CURVE)))


def speed_for_curves(path: Array) -> float:
    coarse = evenly(path, CURVE_SPAN)
    chords = np.diff(coarse, axis=0)
    bends = np.abs(np.diff(np.unwrap(np.arctan2(chords[:, 1], chords[:, 0]))))
    curves = np.maximum(bends / lengths(chords[1:]), 1e-6)
    return math.sqrt(np.min(CORNERING / curves + 2 * BRAKING * stations(coarse)[:-2], initial=np.inf))


def speed_to_stop_within(distance: float) -> float:
    return math.sqrt(2 * BRAKING * max(distance, 0.0))
