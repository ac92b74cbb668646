"""The motion of a vehicle or an actor."""

import math
from typing import Any, NamedTuple


class State(NamedTuple):
    """A pose on the map, and the velocities along the body's own axes. The units are SI."""

    x: float
    y: float
    z: float
    roll: float
    pitch: float
    yaw: float
    vx: float
    vy: float
    vz: float
    wx: float
    wy: float
    wz: float


def vector(message: Any) -> tuple[float, float, float]:
    return message.x, message.y, message.z


def angles(quaternion: Any) -> tuple[float, float, float]:
    """Roll, pitch and yaw."""
    x, y, z, w = *vector(quaternion), quaternion.w
    return (
        math.atan2(2 * (w * x + y * z), 1 - 2 * (x * x + y * y)),
        math.asin(max(-1.0, min(1.0, 2 * (w * y - z * x)))),
        math.atan2(2 * (w * z + x * y), 1 - 2 * (y * y + z * z)),
    )


def of_odometry(message: Any) -> State:
    pose, twist = message.pose.pose, message.twist.twist
    return State(
        *vector(pose.position), *angles(pose.orientation), *vector(twist.linear), *vector(twist.angular)
    )
