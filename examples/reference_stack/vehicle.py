"""What the stack knows of its vehicle, a fed_alpha, and of the leader, which is another."""

from geometry import Array, Pose, direction

HALF_LENGTH = 2.4  # m
HALF_WIDTH = 1.1  # m
REAR_AXLE = 1.65  # m behind base_link
TIGHTEST_CURVE = 1 / 6.5  # 1/m, with some steering in hand
CORNERING = 2.5  # m/s^2
BRAKING = 2.5  # m/s^2


def rear_axle(pose: Pose) -> Array:
    """Paths are those of this point, the only one of a steered vehicle that moves the way that it faces."""
    return pose.xy - REAR_AXLE * direction(pose.yaw)
