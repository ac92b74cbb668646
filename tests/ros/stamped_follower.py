"""The example's route follower, sending TwistStamped by the simulated clock as Nav2 does from Kilted on."""

import sys
from importlib.metadata import version
from pathlib import Path
from types import SimpleNamespace

import rclpy
from geometry_msgs.msg import TwistStamped
from rclpy.parameter import Parameter
from std_msgs.msg import Header

sys.path.append(str(Path(__file__).parents[2] / "examples"))
from route_follower import RouteFollower


def stamp_and_publish(twist):
    header = Header(stamp=node.get_clock().now().to_msg(), frame_id="ugv/base_link")
    publisher.publish(TwistStamped(header=header, twist=twist))


print("rclpy", version("rclpy"), flush=True)
rclpy.init()
node = rclpy.create_node("stamped_follower", parameter_overrides=[Parameter("use_sim_time", value=True)])
publisher = node.create_publisher(TwistStamped, "/ugv/cmd_vel", 1)
# A process can give a topic only one type, so the follower must not make its own publisher.
RouteFollower(
    SimpleNamespace(
        create_subscription=node.create_subscription,
        create_publisher=lambda *_: SimpleNamespace(publish=stamp_and_publish),
    ),
    "ugv",
)
rclpy.spin(node)
