"""The numbers of a ROS message, as one NumPy array."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._errors import InputError
from ._state import angles, of_odometry, vector

# By the `datatype` of a `sensor_msgs/PointField`.
POINT_TYPES = {1: "i1", 2: "u1", 3: "i2", 4: "u2", 5: "i4", 6: "u4", 7: "f4", 8: "f8"}
PIXEL_TYPES = {"rgb8": "3u1", "mono8": "u1", "32FC1": "f4", "32SC1": "i4"}


def _cloud(cloud: Any) -> Any:
    fields = cloud.fields
    point = np.dtype({
        "names": [field.name for field in fields],
        "formats": [POINT_TYPES[field.datatype] for field in fields],
        "offsets": [field.offset for field in fields],
        "itemsize": cloud.point_step,
    })  # fmt: skip
    points = np.frombuffer(cloud.data, point)
    return points if cloud.height == 1 else points.reshape(cloud.height, cloud.width)


def _image(image: Any) -> Any:
    pixels = np.frombuffer(image.data, PIXEL_TYPES[image.encoding])
    return pixels.reshape(image.height, image.width, *pixels.shape[1:])


CONVERSIONS: dict[str, Callable[[Any], Any]] = {
    "LaserScan": lambda scan: np.asarray(scan.ranges, np.float32),
    "PointCloud2": _cloud,
    "Image": _image,
    "CameraInfo": lambda info: info.k.reshape(3, 3),
    "Odometry": of_odometry,
    "Imu": lambda imu: [
        *angles(imu.orientation),
        *vector(imu.angular_velocity),
        *vector(imu.linear_acceleration),
    ],
    "NavSatFix": lambda fix: [fix.latitude, fix.longitude, fix.altitude],
    "Range": lambda message: [message.range],
    "FluidPressure": lambda message: [message.fluid_pressure],
    "BatteryState": lambda battery: [battery.percentage, battery.voltage, battery.current],
    "TwistWithCovarianceStamped": lambda message: vector(message.twist.twist.linear),
    "PoseStamped": lambda message: vector(message.pose.position),
    "Path": lambda path: np.reshape([vector(it.pose.position) for it in path.poses], (-1, 3)),
    "OccupancyGrid": lambda grid: np.reshape(grid.data, (grid.info.height, grid.info.width)).astype(np.int8),
    "Float64": lambda message: [message.data],
}


def to_array(message_type: str, message: Any) -> NDArray[Any]:
    convert = CONVERSIONS.get(message_type.rpartition("/")[2])
    if convert is None:
        raise InputError(f"a {message_type} is not an array\n  help: use read()")
    return np.asarray(convert(message))
