"""Makes sense of ROS messages as a stack would, whether they came from rclpy or from a record."""

from collections import defaultdict
from pathlib import Path

import numpy as np
from rosbags.highlevel import AnyReader

FIELD_TYPES = {4: "<u2", 6: "<u4", 7: "<f4"}


def recorded(folder):
    """The messages of each topic of a run's record."""
    topics = defaultdict(list)
    with AnyReader([Path(folder) / "record.mcap"]) as reader:
        for channel, _, data in reader.messages():
            topics[channel.topic].append(reader.deserialize(data, channel.msgtype))
    return topics


def stamp(message):
    return message.header.stamp.sec + message.header.stamp.nanosec * 1e-9


def xyz(vector):
    return np.array([vector.x, vector.y, vector.z])


def quaternion(rotation):
    return np.array([*xyz(rotation), rotation.w])


def rotate(quaternions, points):
    axis, w = quaternions[..., :3], quaternions[..., 3:]
    return points + 2 * np.cross(axis, np.cross(axis, points) + w * points)


def fields(cloud):
    """A cloud's points, by the names, types and offsets that it declares."""
    layout = {field.name: (FIELD_TYPES[field.datatype], field.offset) for field in cloud.fields}
    formats, offsets = zip(*layout.values(), strict=True)
    point = {"names": list(layout), "formats": formats, "offsets": offsets, "itemsize": cloud.point_step}
    return np.asarray(cloud.data, np.uint8).view(np.dtype(point))


def positions(cloud):
    return np.column_stack([fields(cloud)[axis] for axis in "xyz"]).astype(float)


class Frames:
    """The tree of frames over time, interpolated as tf2 does."""

    def __init__(self, tf_messages):
        self.edges = defaultdict(list)
        for message in tf_messages:
            for edge in message.transforms:
                self.edges[edge.child_frame_id].append(edge)

    def in_map(self, points, frame, times):
        while frame != "map":
            edges = self.edges[frame]
            known = [
                [*xyz(edge.transform.translation), *quaternion(edge.transform.rotation)] for edge in edges
            ]
            stamps = [stamp(edge) for edge in edges]
            pose = np.stack([np.interp(times, stamps, part) for part in np.transpose(known)], axis=-1)
            turn = pose[..., 3:] / np.linalg.norm(pose[..., 3:], axis=-1, keepdims=True)
            points, frame = rotate(turn, points) + pose[..., :3], edges[0].header.frame_id
        return points

    def cloud_in_map(self, cloud):
        """Each point goes by the frames at its own time, if it has one."""
        delays = fields(cloud)["time"].astype(float) if "time" in fields(cloud).dtype.names else 0
        points = self.in_map(positions(cloud), cloud.header.frame_id, stamp(cloud) + delays)
        return points[np.isfinite(points[:, 0])]
