"""The reference stack. It knows only the topics that fieldtrial publishes.

fieldtrial run demo_navigate --stack "python3 examples/reference_stack navigate"
"""

import argparse
import contextlib

import rclpy
from rclpy.executors import ExternalShutdownException
from rclpy.utilities import remove_ros_args

from node import StackNode
from pilot import Pilot


def main() -> None:
    parser = argparse.ArgumentParser(prog="reference_stack", description="Drives a fed_alpha over ROS 2.")
    parser.add_argument(
        "task",
        choices=["navigate", "follow", "both"],
        help="go to the goal by LiDAR, follow an orange leader by depth camera, or follow it round obstacles",
    )
    parser.add_argument("--vehicle", default="ugv", help="its name in the mission (default: ugv)")
    arguments = parser.parse_args(remove_ros_args()[1:])

    rclpy.init()
    node = rclpy.create_node("reference_stack", namespace=arguments.vehicle)
    StackNode(node, Pilot(avoids=arguments.task != "follow", follows=arguments.task != "navigate"))
    with contextlib.suppress(KeyboardInterrupt, ExternalShutdownException):
        rclpy.spin(node)


if __name__ == "__main__":
    main()
