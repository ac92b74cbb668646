"""Decides what to do, from the orders and from what has been seen. There is no ROS in it."""

from cost_map import CostMap
from geometry import Array, Motion, lengths, stations
from planner import clear_length, plan
from pursuit import STOP, Command, pursue, speed_to_stop_within
from tracker import Tracker
from vehicle import HALF_LENGTH, REAR_AXLE, rear_axle

GAP_GAIN = 0.7  # m/s for each metre behind the slot
CATCH_UP = 4.0  # m/s faster than the leader, at most
STAND_OFF = 2.0  # m short of what blocks the way
LEADER_RADIUS = HALF_LENGTH + 2.0  # m within which returns are the leader's own


def gap_for(distance_behind: float) -> float:
    """From the rear axle to the leader's tail, in a slot so far behind."""
    return distance_behind + REAR_AXLE - HALF_LENGTH


class Pilot:
    def __init__(self, avoids: bool, follows: bool) -> None:
        self.avoids, self.follows = avoids, follows
        self.goal: Array | None = None
        self.target_speed: float | None = None
        self.distance_behind: float | None = None
        self.cost_map = CostMap()
        self.tracker: Tracker | None = None
        self.path: Array | None = None
        self.is_blocked = False

    @property
    def has_orders(self) -> bool:
        return self.target_speed is not None and (self.follows or self.goal is not None)

    def see_orange(self, motion: Motion, elapsed: float, points: Array) -> None:
        if self.distance_behind is None:
            self.tracker = None
            return
        gap = gap_for(self.distance_behind)
        self.tracker = self.tracker or Tracker(rear_axle(motion.pose), motion.pose.yaw, gap)
        self.tracker.update(elapsed, points[:, :2])

    def see_returns(self, motion: Motion, points: Array) -> None:
        if self.follows:
            if self.tracker is None:
                return  # The leader would be mapped as an obstacle.
            leader = self.tracker.place + HALF_LENGTH * self.tracker.heading
            points = points[lengths(points[:, :2] - leader) > LEADER_RADIUS]
        self.cost_map.update(motion.pose.xy, points)

    def command(self, motion: Motion) -> Command:
        if not self.target_speed:
            return STOP
        return self.follow(motion) if self.follows else self.navigate(motion, self.target_speed)

    def navigate(self, motion: Motion, speed: float) -> Command:
        if self.goal is None:
            return STOP
        path = plan(motion.pose, motion.velocity[0], self.goal, self.cost_map)
        return self.drive(path, motion, min(speed, speed_to_stop_within(stations(path)[-1])))

    def follow(self, motion: Motion) -> Command:
        if self.tracker is None or self.tracker.is_lost or self.distance_behind is None:
            return STOP
        path = trail = self.tracker.trail_from(rear_axle(motion.pose))
        if self.avoids:
            path = plan(motion.pose, motion.velocity[0], trail[-1], self.cost_map, guide=trail)
        shortfall = stations(trail)[-1] - gap_for(self.distance_behind)
        return self.drive(path, motion, max(self.tracker.speed + min(GAP_GAIN * shortfall, CATCH_UP), 0.0))

    def drive(self, path: Array, motion: Motion, speed: float) -> Command:
        room = clear_length(path, self.cost_map) - REAR_AXLE - HALF_LENGTH - STAND_OFF
        self.path, self.is_blocked = path, room <= 0 < speed
        return pursue(path, motion, min(speed, speed_to_stop_within(room)))
