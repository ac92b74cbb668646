"""A stack that makes the usual mistakes, all at once."""

import rclpy
from geometry_msgs.msg import Vector3
from nav_msgs.msg import Odometry, Path
from rclpy.qos import DurabilityPolicy, QoSProfile
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import PointCloud2

rclpy.init()
node = rclpy.create_node("misconfigured")
node.create_publisher(Vector3, "/ugv/cmd_pedals", 1)
node.create_publisher(Clock, "/clock", 1)
node.create_subscription(Odometry, "/ugv/odom", print, 1)
node.create_subscription(Path, "/route", print, 1)
latched = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
node.create_subscription(PointCloud2, "/ugv/lidar/points", print, latched)
print("up", flush=True)
rclpy.spin(node)
