"""What the stack says of itself, for a report to show: its plan, its cost map and its pose."""

import array

import numpy as np
from geometry_msgs.msg import Point, Pose, PoseStamped
from nav_msgs.msg import MapMetaData, OccupancyGrid, Odometry, Path
from rclpy.node import Node

from conversions import SECOND, nanoseconds
from cost_map import CELL, CELLS
from pilot import Pilot

INTERVAL = SECOND // 2
NEAR = 1.5  # m from an obstacle, where the cost is high


class StatusPublisher:
    def __init__(self, node: Node) -> None:
        self.plans = node.create_publisher(Path, "plan", 1)
        self.cost_maps = node.create_publisher(OccupancyGrid, "costmap", 1)
        self.poses = node.create_publisher(Odometry, "pose_estimate", 10)
        self.log = node.get_logger()
        self.published_at = 0
        self.was_blocked = False

    def publish(self, pilot: Pilot, odometry: Odometry) -> None:
        self.poses.publish(odometry)
        if pilot.is_blocked and not self.was_blocked:
            self.log.warning("Stopping: the way ahead is blocked")
        self.was_blocked = pilot.is_blocked
        header = odometry.header
        if nanoseconds(header.stamp) < self.published_at + INTERVAL:
            return
        self.published_at = nanoseconds(header.stamp)
        if pilot.path is not None:
            poses = [PoseStamped(pose=pose_at(x, y)) for x, y in pilot.path[:: 1 + len(pilot.path) // 40]]
            self.plans.publish(Path(header=header, poses=poses))
        if pilot.avoids and self.cost_maps.get_subscription_count():
            clearances = pilot.cost_map.clearances.T
            costs = np.select([clearances == 0, clearances < NEAR], [100, 60], 0).astype(np.int8)
            info = MapMetaData(
                resolution=CELL, width=CELLS, height=CELLS, origin=pose_at(*pilot.cost_map.corner)
            )
            self.cost_maps.publish(
                OccupancyGrid(header=header, info=info, data=array.array("b", costs.tobytes()))
            )


def pose_at(x: float, y: float) -> Pose:
    return Pose(position=Point(x=float(x), y=float(y)))
