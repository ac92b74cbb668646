"""Drives a curve, and publishes a pose that drifts. It writes that and the true pose as TUM files."""

import math
import random
import sys
from collections import deque

import rclpy
from geometry_msgs.msg import PoseWithCovarianceStamped, Twist, Vector3
from nav_msgs.msg import Odometry

frame, folder = sys.argv[1:]
rng, late = random.Random(1), deque()


def line(header, pose):
    place, turn = pose.position, pose.orientation
    time = header.stamp.sec + header.stamp.nanosec * 1e-9
    return f"{time} {place.x} {place.y} {place.z} {turn.x} {turn.y} {turn.z} {turn.w}\n"


def answer(odometry):
    # The first pose lays the frame on the truth, so it must not be lost.
    if not estimates.get_subscription_count():
        return
    commands.publish(Twist(linear=Vector3(x=6.0), angular=Vector3(z=0.03)))
    true, estimate = odometry.pose.pose, PoseWithCovarianceStamped()
    if odometry.twist.twist.linear.x < 0.2:
        return
    estimate.header.stamp, estimate.header.frame_id = odometry.header.stamp, frame
    turn = 0.01 if frame == "map" else 2.0
    place = complex(true.position.x, true.position.y) * 1.03 * complex(math.cos(turn), math.sin(turn))
    yaw = 2 * math.atan2(true.orientation.z, true.orientation.w) + turn
    pose = estimate.pose.pose
    pose.position.x, pose.position.y = place.real + rng.gauss(0, 0.05), place.imag + rng.gauss(0, 0.05)
    pose.orientation.z, pose.orientation.w = math.sin(yaw / 2), math.cos(yaw / 2)
    late.append((estimate, true))
    if len(late) > 5:
        estimate, true = late.popleft()
        estimates.publish(estimate)
        for name, own in [("true", true), ("estimated", estimate.pose.pose)]:
            with open(f"{folder}/{name}.tum", "a") as file:
                file.write(line(estimate.header, own))


rclpy.init()
node = rclpy.create_node("drifting_localisation")
commands = node.create_publisher(Twist, "/ugv/cmd_vel", 1)
estimates = node.create_publisher(PoseWithCovarianceStamped, "/amcl_pose", 100)
node.create_subscription(Odometry, "/ugv/odom", answer, 100)
rclpy.spin(node)
