"""A classical planner that knows only its scan, its odometry and the goal.

It maps what it has seen, finds the cost of reaching the goal from each cell of that map, and drives the
safe arc that follows the cheapest way best (the dynamic window approach).
"""

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage, sparse
from scipy.sparse import csgraph

Array = NDArray[np.float64]

# The robot and its scanner. All units are SI.
HALF_SIZE = np.array([0.229, 0.208])
SCANNER_AHEAD = 0.055
ANGLES = np.radians(np.linspace(-135, 135, 720))
TOP_SPEED, TOP_YAW_RATE = 1.5, 2.0
# How much a command may differ from the one before.
SPEED_STEP, YAW_RATE_STEP = 0.25, 0.8

CELL, MAP_MARGIN, MAPPED_RANGE = 0.075, 4.0, 5.0
STEPS_PER_PLAN = 3
# An arc is followed for these times, and must keep this clearance plus so much for each m/s.
TIMES = np.linspace(0.1, 0.9, 7)
CLEARANCE, CLEARANCE_PER_SPEED = 0.02, 0.06


class CostMap:
    """The cost of the way to the goal from each cell. What has not been seen counts as free."""

    def __init__(self, start: Array, goal: Array) -> None:
        self.corner = np.minimum(start, goal) - MAP_MARGIN
        self.occupied = np.zeros(((np.abs(goal - start) + 2 * MAP_MARGIN) / CELL).astype(int), bool)
        cells = np.arange(self.occupied.size).reshape(self.occupied.shape)
        self.goal = cells[tuple(np.rint(self.to_cells(goal)).astype(int))]
        pairs = [(cells[1:], cells[:-1]), (cells[:, 1:], cells[:, :-1])]
        pairs += [(cells[1:, 1:], cells[:-1, :-1]), (cells[1:, :-1], cells[:-1, 1:])]
        self.ends = [np.concatenate([pair[end].ravel() for pair in pairs]) for end in (0, 1)]
        self.lengths = CELL * np.repeat([1, 1, 2**0.5, 2**0.5], [first.size for first, _ in pairs])
        self.costs = np.zeros(self.occupied.shape)

    def to_cells(self, points: Array) -> Array:
        return (points - self.corner) / CELL

    def add(self, points: Array) -> None:
        cells = np.rint(self.to_cells(points)).astype(int)
        self.occupied[tuple(cells[((cells >= 0) & (cells < self.occupied.shape)).all(1)].T)] = True

    def plan(self) -> None:
        room = CELL * ndimage.distance_transform_edt(~self.occupied).ravel()
        # A way that is too narrow is costly and not closed, so that every cell has a cost.
        toll = 1 + 4 * np.exp((HALF_SIZE[1] - room) / 0.1) + 300 * (room < HALF_SIZE[1])
        weights = self.lengths * (toll[self.ends[0]] + toll[self.ends[1]]) / 2
        graph = sparse.csr_matrix((weights, self.ends), (room.size, room.size))
        self.costs = csgraph.dijkstra(graph, directed=False, indices=self.goal).reshape(self.occupied.shape)

    def way_from(self, point: Array, length: float) -> Array:
        """The points of the cheapest way, for about this length."""
        way = [np.rint(self.to_cells(point)).astype(int).clip(1, np.array(self.costs.shape) - 2)]
        for _ in range(int(length / CELL)):
            x, y = way[-1].clip(1, np.array(self.costs.shape) - 2)
            way.append(
                np.array([x - 1, y - 1]) + divmod(int(self.costs[x - 1 : x + 2, y - 1 : y + 2].argmin()), 3)
            )
        return np.asarray(self.corner + CELL * np.array(way, float))


def turned(points: Array, yaw: float) -> Array:
    return np.asarray(points @ np.array([[np.cos(yaw), np.sin(yaw)], [-np.sin(yaw), np.cos(yaw)]]))


def clearances(x: Array, y: Array, yaw: Array, obstacles: Array) -> Array:
    """From the robot's outline in each pose to the nearest obstacle."""
    dx, dy = (np.float32(obstacles[:, axis]) - np.float32(own[..., None]) for axis, own in enumerate((x, y)))
    cos, sin = np.float32(np.cos(yaw)[..., None]), np.float32(np.sin(yaw)[..., None])
    beyond_ends = np.maximum(np.abs(cos * dx + sin * dy) - float(HALF_SIZE[0]), 0)
    beyond_sides = np.maximum(np.abs(cos * dy - sin * dx) - float(HALF_SIZE[1]), 0)
    return np.asarray(np.sqrt((beyond_ends**2 + beyond_sides**2).min(-1, initial=1.0)), float)


class Planner:
    def __init__(self, start: Array, goal: Array) -> None:
        self.map = CostMap(start, goal)
        # Obstacles close by, which include those that are now behind the scanner.
        self.nearby = np.zeros((0, 2))
        self.speed, self.yaw_rate, self.steps = 0.0, 0.0, 0

    def command(self, ranges: NDArray[np.float32], position: Array, yaw: float) -> tuple[float, float]:
        """The speed and the yaw rate for the next 0.1 s."""
        self.remember(ranges, position, yaw)
        if self.steps % STEPS_PER_PLAN == 0:
            self.map.plan()
        self.steps += 1
        way = turned(self.map.way_from(position, 2.0) - position, -yaw)
        self.speed, self.yaw_rate = self.best_arc(way, turned(self.nearby - position, -yaw))
        return self.speed, self.yaw_rate

    def remember(self, ranges: NDArray[np.float32], position: Array, yaw: float) -> None:
        seen = np.c_[SCANNER_AHEAD + ranges * np.cos(ANGLES), ranges * np.sin(ANGLES)]
        seen = position + turned(seen[(ranges > 0) & (ranges < MAPPED_RANGE)], yaw)
        self.map.add(seen)
        old = turned(self.nearby - position, -yaw)
        is_hidden = np.abs(np.arctan2(old[:, 1], old[:, 0] - SCANNER_AHEAD)) > ANGLES[-1]
        points = np.concatenate([seen, self.nearby[is_hidden]])
        points = points[np.hypot(*(points - position).T) < 0.5 + TIMES[-1] * (abs(self.speed) + SPEED_STEP)]
        self.nearby = points[np.unique(np.rint(points / 0.03) @ [1, 1e6], return_index=True)[1]]

    def best_arc(self, way: Array, obstacles: Array) -> tuple[float, float]:
        """`way` and `obstacles` are in the robot's frame."""
        speeds = np.clip(self.speed + SPEED_STEP * np.array([-2, -1, -0.5, 0, 0.5, 1]), -0.2, TOP_SPEED)
        yaw_rates = np.clip(
            self.yaw_rate + YAW_RATE_STEP * np.linspace(-1, 1, 13), -TOP_YAW_RATE, TOP_YAW_RATE
        )
        speed, yaw_rate = (it.ravel() for it in np.meshgrid(speeds, yaw_rates))
        yaw = yaw_rate[:, None] * TIMES
        chord = speed[:, None] * TIMES * np.sinc(yaw / 2 / np.pi)
        x, y = chord * np.cos(yaw / 2), chord * np.sin(yaw / 2)
        room = clearances(x, y, yaw, obstacles).min(1)
        shortfall = np.maximum(CLEARANCE + CLEARANCE_PER_SPEED * np.abs(speed) - room, 0)

        # An arc is good if it ends far along the way, close to it, and facing the part that comes next.
        offsets = np.hypot(x[:, -1:] - way[:, 0], y[:, -1:] - way[:, 1])
        nearest = offsets.argmin(1)
        ahead = way[np.minimum(nearest + 5, len(way) - 1)] - np.c_[x[:, -1], y[:, -1]]
        facing = np.abs(np.angle((ahead[:, 0] + 1j * ahead[:, 1]) * np.exp(-1j * yaw[:, -1])))
        cost = (
            -CELL * nearest - 0.3 * speed + 1.5 * offsets.min(1) + 0.5 * facing - 2 * np.minimum(room, 0.15)
        )
        best = (cost + 100 * shortfall + 100 * (room == 0)).argmin()
        return float(speed[best]), float(yaw_rate[best])
