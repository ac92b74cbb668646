"""A search over chains of arcs, so that every path is one that a steered vehicle can drive."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from cost_map import FAR, CostMap
from geometry import Array, Pose, direction, evenly, lengths
from vehicle import BRAKING, CORNERING, HALF_WIDTH, TIGHTEST_CURVE, rear_axle

ARC = 2.5  # m
MOST_ARCS = 18
TURNS = np.array([0, 0.15, -0.15, 0.5, -0.5, 1, -1])  # shares of the tightest curve that the speed allows
BEAM = 300  # how many chains are kept at each length
DISCS = (0.0, 1.6, 3.2)  # m ahead of the rear axle: the centres of those that cover the body
TOO_NEAR = HALF_WIDTH + 0.8  # m from one of them to an obstacle

# Costs, in metres of detour for each metre driven.
TOO_NEAR_COST = 100.0
NEARNESS_COST = 4.0
TURNING_COST = 0.3
STRAYING_COST = 0.25  # for each metre from the guide


@dataclass(frozen=True)
class Ends:
    """Where each chain of some length ends, what it has cost, and which shorter one it continues."""

    places: Array
    yaws: Array
    costs: Array
    parents: NDArray[np.intp]

    def take(self, chosen: NDArray[np.intp]) -> "Ends":
        return Ends(self.places[chosen], self.yaws[chosen], self.costs[chosen], self.parents[chosen])


def plan(start: Pose, speed: float, goal: Array, cost_map: CostMap, guide: Array | None = None) -> Array:
    """The cheapest path towards the goal, near any guide. It may be blocked, if there is no better."""
    guide = None if guide is None else evenly(guide, 0.7)
    layers = [Ends(rear_axle(start)[None], np.array([start.yaw]), np.zeros(1), np.zeros(1, np.intp))]
    while len(layers) <= MOST_ARCS and lengths(layers[-1].places[0] - goal) > ARC:
        braked_squared = max(speed**2 - 2 * BRAKING * ARC * (len(layers) - 1), 1.0)
        tightest = min(TIGHTEST_CURVE, CORNERING / braked_squared)
        layers.append(most_promising(extended(layers[-1], tightest, cost_map, guide), goal))

    path, chain = [], 0
    for layer in reversed(layers):
        path.append(layer.places[chain])
        chain = layer.parents[chain]
    return np.array(path[::-1])


def extended(ends: Ends, tightest: float, cost_map: CostMap, guide: Array | None) -> Ends:
    parents = np.repeat(np.arange(len(ends.yaws)), len(TURNS))
    turns = np.tile(TURNS, len(ends.yaws))
    bends = turns * tightest * ARC
    places = ends.places[parents] + ARC * direction(ends.yaws[parents] + bends / 2)
    yaws = ends.yaws[parents] + bends

    facing = direction(yaws)
    clearances = np.min([cost_map.clearance(places + ahead * facing) for ahead in DISCS], axis=0)
    rates = 1 + TURNING_COST * turns**2 + NEARNESS_COST * ((FAR - clearances) / (FAR - TOO_NEAR)) ** 2
    rates += TOO_NEAR_COST * (clearances < TOO_NEAR)
    if guide is not None:
        rates += STRAYING_COST * lengths(places[:, None] - guide).min(axis=1)
    return Ends(places, yaws, ends.costs[parents] + ARC * rates, parents)


def most_promising(ends: Ends, goal: Array) -> Ends:
    """The best first. Of those that end much alike only one is kept, so that the beam stays wide."""
    ranked = np.argsort(ends.costs + lengths(ends.places - goal), kind="stable")
    if len(ranked) <= BEAM:
        return ends.take(ranked)
    likeness = np.column_stack([ends.places, ends.yaws / 0.1])[ranked].round() @ [1, 1e4, 1e8]
    _, firsts = np.unique(likeness, return_index=True)
    return ends.take(ranked[np.sort(firsts)[:BEAM]])


def clear_length(path: Array, cost_map: CostMap) -> float:
    """How far the path runs before it is blocked: infinity if it never is."""
    spacing = 0.5
    blocked = np.flatnonzero(cost_map.clearance(evenly(path, spacing)) < HALF_WIDTH + 0.2)
    return float(blocked[0] * spacing) if len(blocked) else np.inf
