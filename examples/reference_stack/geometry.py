"""Poses and paths. A path is an array of (x, y) rows in the odometry's frame."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]


@dataclass(frozen=True)
class Pose:
    position: Array
    rotation: Array

    @property
    def xy(self) -> Array:
        return self.position[:2]

    @property
    def yaw(self) -> float:
        return math.atan2(self.rotation[1, 0], self.rotation[0, 0])

    def place(self, points: Array) -> Array:
        """Takes points from this frame to its parent."""
        return points @ self.rotation.T + self.position


@dataclass(frozen=True)
class Motion:
    """What odometry tells. The velocities are in the body's frame."""

    pose: Pose
    velocity: Array
    angular_velocity: Array

    def place(self, points: Array, delays: Array) -> Array:
        """Takes points from the body to the world. Each was measured so many seconds after this moment."""
        drift = self.velocity + np.cross(self.angular_velocity, points)
        return self.pose.place(points + drift * delays[:, None])


def rotation_of(x: float, y: float, z: float, w: float) -> Array:
    cross = np.array([[0, -z, y], [z, 0, -x], [-y, x, 0]])
    return np.asarray(np.eye(3) + 2 * w * cross + 2 * cross @ cross)


def direction(yaw: float | Array) -> Array:
    return np.stack([np.cos(yaw), np.sin(yaw)], axis=-1)


def lengths(vectors: Array) -> Array:
    return np.hypot(vectors[..., 0], vectors[..., 1])


def stations(path: Array) -> Array:
    """How far along the path each of its points is."""
    return np.concatenate([[0.0], np.cumsum(lengths(np.diff(path, axis=0)))])


def points_at(path: Array, distances: float | Array) -> Array:
    return np.stack([np.interp(distances, stations(path), axis) for axis in path.T], axis=-1)


def evenly(path: Array, spacing: float) -> Array:
    length = stations(path)[-1]
    return points_at(path, np.linspace(0, length, math.ceil(length / spacing) + 1))
