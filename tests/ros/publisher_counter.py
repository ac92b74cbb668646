"""A stack that drives ahead, and notes in a file the most simulators or drivers that it hears."""

import sys
from pathlib import Path

import rclpy
from geometry_msgs.msg import Twist, Vector3
from nav_msgs.msg import Odometry

heard = 0


def answer(_):
    global heard
    publisher.publish(Twist(linear=Vector3(x=3.0)))
    publishers = max(node.count_publishers("/ugv/odom"), node.count_publishers("/ugv/cmd_vel"))
    if publishers > heard:
        heard = publishers
        Path(sys.argv[1]).write_text(str(heard))


rclpy.init()
node = rclpy.create_node("publisher_counter")
publisher = node.create_publisher(Twist, "/ugv/cmd_vel", 1)
node.create_subscription(Odometry, "/ugv/odom", answer, 1)
rclpy.spin(node)
