"""Obstacles from LiDAR returns, and how far any place is from the nearest."""

from collections import deque

import numpy as np
from numpy.typing import NDArray

from geometry import Array

CELL = 0.5  # m
CELLS = 240  # along each side of the map, which is centred on the vehicle
LEAST_HEIGHT = 0.4  # m between returns in one cell, which is more than any slope that can be driven
MEMORY = 30  # turns of the LiDAR
FAR = 4.0  # m: greater clearances are not told apart


class CostMap:
    def __init__(self) -> None:
        self.recent_obstacles: deque[Array] = deque(maxlen=MEMORY)
        self.corner = np.zeros(2)
        self.clearances = np.full((CELLS, CELLS), FAR)

    def update(self, centre: Array, returns: Array) -> None:
        """Takes one turn of the LiDAR, as (x, y, z) rows."""
        self.corner = (np.floor(centre / CELL) - CELLS // 2) * CELL
        returns = returns[self.holds(returns[:, :2])]
        cells = np.ravel_multi_index(self.cells_of(returns[:, :2]), (CELLS, CELLS))
        lowest = np.full(CELLS * CELLS, np.inf)
        np.minimum.at(lowest, cells, returns[:, 2])
        upright = np.unique(cells[returns[:, 2] > lowest[cells] + LEAST_HEIGHT])
        self.recent_obstacles.append(self.corner + (np.column_stack(np.divmod(upright, CELLS)) + 0.5) * CELL)

        obstacles = np.concatenate(self.recent_obstacles)
        squares = np.full((CELLS, CELLS), FAR**2)
        squares[self.cells_of(obstacles[self.holds(obstacles)])] = 0
        self.clearances = np.sqrt(spread(spread(squares).T).T)

    def clearance(self, places: Array) -> Array:
        """What has not been seen counts as clear."""
        return np.where(self.holds(places), self.clearances[self.cells_of(places)], FAR)

    def holds(self, places: Array) -> NDArray[np.bool_]:
        x, y = (places - self.corner).T / CELL
        return np.asarray((x >= 0) & (x < CELLS) & (y >= 0) & (y < CELLS))

    def cells_of(self, places: Array) -> tuple[NDArray[np.intp], ...]:
        return tuple(((places - self.corner) / CELL).astype(np.intp).clip(0, CELLS - 1).T)


def spread(squares: Array) -> Array:
    """Carries squared distances along the first axis. Along both in turn, that is a distance transform."""
    nearest = squares.copy()
    for shift in range(1, int(FAR / CELL) + 1):
        further = squares + (shift * CELL) ** 2
        nearest[shift:] = np.minimum(nearest[shift:], further[:-shift])
        nearest[:-shift] = np.minimum(nearest[:-shift], further[shift:])
    return nearest
