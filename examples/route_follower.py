#!/usr/bin/env python3
"""The smallest stack that passes: pure pursuit along the published route. It knows only the topics.

fieldtrial run first_drive --set vehicles.ugv.driver=ros --stack "python3 examples/route_follower.py"

With `--set ros.lock_step=100ms` too, it gets the same result every time.
"""

import contextlib
import json
import math
import sys

import rclpy
from builtin_interfaces.msg import Time
from geometry_msgs.msg import Pose, Twist
from nav_msgs.msg import Odometry, Path
from rclpy.executors import ExternalShutdownException
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile
from std_msgs.msg import Float64, Header, String

LOOK_AHEAD = 6.0  # m
CORNERING = 1.5  # m/s^2
LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)


class RouteFollower:
    def __init__(self, node: Node, vehicle: str) -> None:
        self.route: list[tuple[float, float]] = []
        self.target = 0
        self.speed: float | None = None
        self.odometry: Odometry | None = None
        self.odometry_topic = f"/{vehicle}/odom"
        self.step: Header | None = None
        self.awaited = (0, 0)  # the stamp of the step's last odometry
        self.is_in_lock_step = False
        self.answers = node.create_publisher(Header, f"/{vehicle}/step_done", 1)
        self.commands = node.create_publisher(Twist, f"/{vehicle}/cmd_vel", 1)
        node.create_subscription(Path, f"/{vehicle}/route", self.on_route, LATCHED)
        node.create_subscription(Float64, f"/{vehicle}/target_speed", self.on_speed, LATCHED)
        node.create_subscription(Odometry, self.odometry_topic, self.on_odometry, 1)
        node.create_subscription(String, f"/{vehicle}/step_contents", self.on_step, 1)

    def on_route(self, path: Path) -> None:
        self.route = [(step.pose.position.x, step.pose.position.y) for step in path.poses]

    def on_speed(self, speed: Float64) -> None:
        self.speed = speed.data

    def on_odometry(self, odometry: Odometry) -> None:
        self.odometry = odometry
        self.act()

    def on_step(self, message: String) -> None:
        contents = json.loads(message.data)
        self.step, self.is_in_lock_step = Header(stamp=Time(**contents["stamp"])), True
        if stamp := contents["topics"].get(self.odometry_topic):
            self.awaited = (stamp["sec"], stamp["nanosec"])
        self.act()

    def act(self) -> None:
        # The first command starts the mission's clock, so send none until the task is known.
        if not self.route or self.speed is None or self.odometry is None:
            return
        stamp = self.odometry.header.stamp
        if not self.is_in_lock_step:
            self.steer(self.odometry.pose.pose, self.speed)
        # A step and its odometry may come in either order.
        elif self.step is not None and (stamp.sec, stamp.nanosec) >= self.awaited:
            self.steer(self.odometry.pose.pose, self.speed)
            self.answers.publish(self.step)
            self.step = None

    def steer(self, pose: Pose, speed: float) -> None:
        position, turn = pose.position, pose.orientation
        here = (position.x, position.y)
        yaw = math.atan2(2 * (turn.w * turn.z + turn.x * turn.y), 1 - 2 * (turn.y**2 + turn.z**2))
        while self.target + 1 < len(self.route) and math.dist(self.route[self.target], here) < LOOK_AHEAD:
            self.target += 1

        x, y = self.route[self.target]
        bearing = math.atan2(y - position.y, x - position.x) - yaw
        curvature = 2 * math.sin(bearing) / max(math.dist((x, y), here), 1.0)
        command = Twist()
        command.linear.x = min(speed, math.sqrt(CORNERING / max(abs(curvature), 1e-6)))
        command.angular.z = command.linear.x * curvature
        self.commands.publish(command)


def main() -> None:
    rclpy.init()
    node = Node("route_follower")
    RouteFollower(node, sys.argv[1] if len(sys.argv) > 1 else "ugv")
    with contextlib.suppress(KeyboardInterrupt, ExternalShutdownException):
        rclpy.spin(node)


if __name__ == "__main__":
    main()
