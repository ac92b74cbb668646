"""A stack that drives straight on at 3 m/s, and counts the point clouds that reach it."""

import os
from itertools import pairwise

import rclpy
from geometry_msgs.msg import Twist, Vector3
from nav_msgs.msg import Odometry
from sensor_msgs.msg import PointCloud2

PERIOD_NS = 100_000_000
stamps = []
is_under_way = False


def on_cloud(cloud):
    stamps.append(cloud.header.stamp.sec * 10**9 + cloud.header.stamp.nanosec)
    sent = 1 + sum(max(1, (later - earlier) // PERIOD_NS) for earlier, later in pairwise(stamps))
    points = len(cloud.data) // cloud.point_step
    print(f"user {os.getuid()} got {len(stamps)} of {sent} clouds of {points} points", flush=True)


def on_odometry(odometry):
    global is_under_way
    # A stack is ready when data has come, not when topics are listed.
    if stamps:
        commands.publish(Twist(linear=Vector3(x=3.0)))
    if odometry.twist.twist.linear.x > 2 and not is_under_way:
        is_under_way = True
        print("under way", flush=True)


rclpy.init()
node = rclpy.create_node("counting_stack")
commands = node.create_publisher(Twist, "/ugv/cmd_vel", 1)
node.create_subscription(Odometry, "/ugv/odom", on_odometry, 1)
node.create_subscription(PointCloud2, "/ugv/lidar/points", on_cloud, 20)
rclpy.spin(node)
