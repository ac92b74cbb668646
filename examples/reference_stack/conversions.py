"""From ROS messages to arrays."""

from types import EllipsisType
from typing import Any

import numpy as np
from builtin_interfaces.msg import Time
from geometry_msgs.msg import Point, Quaternion, Vector3
from nav_msgs.msg import Odometry
from numpy.typing import NDArray
from sensor_msgs.msg import PointCloud2

from geometry import Array, Motion, Pose, rotation_of

SECOND = 1_000_000_000  # ns


def nanoseconds(stamp: Time) -> int:
    return int(stamp.sec * SECOND + stamp.nanosec)


def stamp_of(time: int) -> Time:
    return Time(sec=time // SECOND, nanosec=time % SECOND)


def array_of(vector: Point | Vector3) -> Array:
    return np.array([vector.x, vector.y, vector.z])


def pose_of(position: Point | Vector3, turn: Quaternion) -> Pose:
    return Pose(array_of(position), rotation_of(turn.x, turn.y, turn.z, turn.w))


def motion_of(odometry: Odometry) -> Motion:
    pose, twist = odometry.pose.pose, odometry.twist.twist
    return Motion(pose_of(pose.position, pose.orientation), array_of(twist.linear), array_of(twist.angular))


def field_of(cloud: PointCloud2, name: str, layout: str = "<f4") -> NDArray[Any]:
    """One field of every point, without a copy."""
    offset = next(field.offset for field in cloud.fields if field.name == name)
    point = np.dtype(
        {"names": [name], "formats": [layout], "offsets": [offset], "itemsize": cloud.point_step}
    )
    return np.frombuffer(cloud.data, point)[name]


def points_of(cloud: PointCloud2, chosen: NDArray[np.bool_] | EllipsisType = ...) -> Array:
    return np.column_stack([field_of(cloud, axis)[chosen] for axis in "xyz"]).astype(np.float64)
