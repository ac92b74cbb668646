"""Finds the leader's tail in a coloured cloud, among the orange points near where it should be by now."""

import numpy as np
from numpy.typing import NDArray

from geometry import Array, direction, lengths
from vehicle import HALF_WIDTH

GATE = 5.0  # m round the expected place
LEAST_POINTS = 30
TAIL_DEPTH = 1.0  # m
LOST_AFTER = 4.0  # s out of sight, for which it is taken to go straight on
POSITION_GAIN, VELOCITY_GAIN = 0.6, 0.3  # of the alpha-beta filter
TRAIL_SPACING = 1.0  # m


def is_orange(red: NDArray[np.uint8], green: NDArray[np.uint8], blue: NDArray[np.uint8]) -> NDArray[np.bool_]:
    """By ratios, which hold in sun and shade."""
    return (red > 40) & (green < 0.62 * red) & (blue < 0.35 * red)


class Tracker:
    def __init__(self, own_place: Array, own_yaw: float, tail_ahead: float) -> None:
        self.heading = direction(own_yaw)
        self.place = own_place + tail_ahead * self.heading
        self.velocity = np.zeros(2)
        self.unseen_for = np.inf
        self.trail = [own_place]

    @property
    def is_lost(self) -> bool:
        return bool(self.unseen_for > LOST_AFTER)

    @property
    def speed(self) -> float:
        return float(self.velocity @ self.heading)

    def update(self, elapsed: float, orange: Array) -> None:
        """Takes the (x, y) of the orange points of one frame."""
        self.unseen_for += elapsed
        if self.is_lost:
            self.velocity = np.zeros(2)
        self.place = self.place + self.velocity * elapsed

        measured = self.measure(orange[lengths(orange - self.place) < GATE])
        if measured is not None:
            if self.is_lost:
                self.place = measured
            surprise = measured - self.place
            self.place = self.place + POSITION_GAIN * surprise
            self.velocity = self.velocity + VELOCITY_GAIN * surprise / self.unseen_for
            self.unseen_for = 0.0
        if lengths(self.velocity) > 1.0:
            self.heading = self.velocity / lengths(self.velocity)
        if not self.is_lost and (self.place - self.trail[-1]) @ self.heading > TRAIL_SPACING:
            self.trail.append(self.place)

    def measure(self, points: Array) -> Array | None:
        """The middle of the tail, unless part of it is hidden."""
        if len(points) < LEAST_POINTS:
            return None
        leftward = np.array([-self.heading[1], self.heading[0]])
        ahead = points @ self.heading
        tail = points[ahead < np.percentile(ahead, 5) + TAIL_DEPTH]
        right, left = np.percentile(tail @ leftward, [1, 99])
        if left - right < 1.5 * HALF_WIDTH:
            return None
        return np.asarray(np.median(tail @ self.heading) * self.heading + (left + right) / 2 * leftward)

    def trail_from(self, place: Array) -> Array:
        """The way that the leader went, from beside `place`. What lies before that is forgotten."""
        trail = np.array([*self.trail, self.place])
        starts, chords = trail[:-1], np.diff(trail, axis=0)
        shares = np.sum((place - starts) * chords, axis=1) / np.maximum(lengths(chords) ** 2, 1e-9)
        feet = starts + chords * shares.clip(0, 1)[:, None]
        nearest = int(np.argmin(lengths(feet - place)))
        self.trail = self.trail[nearest:]
        return np.vstack([feet[nearest], trail[nearest + 1 :]])
