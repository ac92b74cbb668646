#!/usr/bin/env python3
"""Follows the route over rosbridge, with no ROS. It needs `pip install roslibpy`.

fieldtrial run first_drive --set vehicles.ugv.driver=ros --rosbridge \\
    --stack "python3 examples/rosbridge_follower.py"
"""

import math
import os
from typing import Any

import roslibpy

LOOK_AHEAD = 6.0  # m
Message = dict[str, Any]


class Follower:
    def __init__(self, ros: roslibpy.Ros) -> None:
        self.ahead: list[complex] = []
        self.speed: float | None = None
        self.commands = roslibpy.Topic(ros, "/ugv/cmd_vel", "geometry_msgs/Twist")
        roslibpy.Topic(ros, "/ugv/route", "nav_msgs/Path").subscribe(self.on_route)
        roslibpy.Topic(ros, "/ugv/target_speed", "std_msgs/Float64").subscribe(self.on_speed)
        roslibpy.Topic(ros, "/ugv/odom", "nav_msgs/Odometry", queue_length=1).subscribe(self.on_odometry)

    def on_route(self, path: Message) -> None:
        self.ahead = [place(step["pose"]) for step in path["poses"]]

    def on_speed(self, speed: Message) -> None:
        self.speed = speed["data"]

    def on_odometry(self, odometry: Message) -> None:
        if not self.ahead or self.speed is None:
            return
        pose = odometry["pose"]["pose"]
        while len(self.ahead) > 1 and abs(self.ahead[0] - place(pose)) < LOOK_AHEAD:
            del self.ahead[0]
        yaw = 2 * math.atan2(pose["orientation"]["z"], pose["orientation"]["w"])
        target = (self.ahead[0] - place(pose)) / complex(math.cos(yaw), math.sin(yaw))
        curvature = 2 * target.imag / max(abs(target), 1.0) ** 2
        self.commands.publish({"linear": {"x": self.speed}, "angular": {"z": self.speed * curvature}})


def place(pose: Message) -> complex:
    return complex(pose["position"]["x"], pose["position"]["y"])


if __name__ == "__main__":
    connection = roslibpy.Ros(os.environ.get("FIELDTRIAL_ROSBRIDGE", "ws://127.0.0.1:9090"))
    Follower(connection)
    connection.run_forever()
