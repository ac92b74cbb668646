"""Writes logs as other people's tools do: bags with `rosbags`, and tables as text."""

import math
import random

import numpy as np
from rosbags import rosbag1, rosbag2
from rosbags.typesys import Stores, get_typestore

ORIGIN = {"lat": 46.8, "lon": -71.3}
START_NS = 1_700_000_000 * 10**9
ROS1, ROS2 = get_typestore(Stores.ROS1_NOETIC), get_typestore(Stores.ROS2_JAZZY)


def lat_lon(x, y):
    """By the ellipsoid's radii of curvature, which is exact enough within some hundred metres."""
    lat = math.radians(ORIGIN["lat"])
    shortening = 1 - 0.00669438 * math.sin(lat) ** 2
    across, along = 6378137 / shortening**0.5, 6378137 * (1 - 0.00669438) / shortening**1.5
    return ORIGIN["lat"] + math.degrees(y / along), ORIGIN["lon"] + math.degrees(x / across / math.cos(lat))


def message(store, type_name, values):
    """What `values` leaves out is zero. Its keys are paths, such as `pose.position.x`."""
    fields = {}
    for name, (kind, detail) in store.fielddefs[type_name][1]:
        inner = {key.partition(".")[2]: value for key, value in values.items() if key.startswith(f"{name}.")}
        if name in values:
            fields[name] = values[name]
        elif kind.name == "NAME":
            fields[name] = message(store, detail, inner)
        elif kind.name == "BASE":
            fields[name] = "" if detail[0] == "string" else 0
        else:
            fields[name] = np.zeros(detail[1])
    return store.types[type_name](**fields)


def stamped(time, frame):
    sec, nanosec = divmod(START_NS + round(time * 1e9), 10**9)
    return {"header.stamp.sec": sec, "header.stamp.nanosec": nanosec, "header.frame_id": frame}


def straight_drive(duration=70, speed=1.5, offset=0.0, sigma=0.8, imu=True):
    """East along y = offset, after standing for 5 s. Its odometry has a frame of its own, turned by 1 rad."""
    rng = random.Random(1)
    for step in range(duration * 50 + 1):
        time = step / 50
        gone, now = speed * max(0, time - 5), speed * (time > 5)
        if step % 5 == 0:
            pose = {"position.x": 8 + gone * math.cos(1), "position.y": gone * math.sin(1)}
            pose |= {"orientation.z": math.sin(0.5), "orientation.w": math.cos(0.5)}
            odometry = {f"pose.pose.{key}": value for key, value in pose.items()} | {
                "twist.twist.linear.x": now
            }
            yield time, "/odom", "nav_msgs/msg/Odometry", stamped(time, "odom") | odometry
            yield time, "/cmd_vel", "geometry_msgs/msg/Twist", {"linear.x": now}
        if step % 10 == 0:
            lat, lon = lat_lon(gone + rng.gauss(0, sigma), offset + rng.gauss(0, sigma))
            fix = {"latitude": lat, "longitude": lon, "position_covariance": np.eye(3).ravel() * sigma**2}
            yield time, "/fix", "sensor_msgs/msg/NavSatFix", stamped(time, "gps") | fix
        if imu:
            # It is mounted on its side, trembles a little, and meets one bump.
            force = {"linear_acceleration.y": 9.81 + 12 * (step == 1000) + 1e-4 * (step % 2)}
            yield time, "/imu", "sensor_msgs/msg/Imu", stamped(time, "imu") | force


def write_bag(path, messages, kind="mcap", compression=None):
    """`kind` is mcap, sqlite3 or ros1."""
    if kind == "ros1":
        store, serialize, writer = ROS1, ROS1.serialize_ros1, rosbag1.Writer(path)
        writer.chunk_threshold = 1 << 16
        if compression:
            writer.set_compression(writer.CompressionFormat[compression])
    else:
        store, serialize = ROS2, ROS2.serialize_cdr
        writer = rosbag2.Writer(path, version=9, storage_plugin=rosbag2.StoragePlugin[kind.upper()])
        if compression:
            writer.set_compression(rosbag2.CompressionMode[compression], rosbag2.CompressionFormat.ZSTD)
    with writer:
        connections = {}
        for time, topic, type_name, values in messages:
            if topic not in connections:
                connections[topic] = writer.add_connection(topic, type_name, typestore=store)
            data = serialize(message(store, type_name, values), type_name)
            writer.write(connections[topic], START_NS + round(time * 1e9), data)
    return path


def write_table(path, header, rows, separator=","):
    path.write_text("".join(separator.join(map(str, row)) + "\n" for row in [header, *rows]))
    return path
