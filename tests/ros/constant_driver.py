"""A stack that sends one command over and over, in the form named by its argument."""

import os
import signal
import sys

import rclpy
from ackermann_msgs.msg import AckermannDrive, AckermannDriveStamped
from geometry_msgs.msg import PoseStamped, Twist, TwistStamped, Vector3
from nav_msgs.msg import Odometry, Path
from rclpy.qos import qos_profile_sensor_data
from sensor_msgs.msg import Joy

form = sys.argv[1]
ahead = Twist(linear=Vector3(x=3.0))
goal = PoseStamped()
goal.header.frame_id, goal.pose.position.x = "ugv/base_link", 30.0
topic, command, qos = {
    "twist": ("cmd_vel", ahead, 1),
    "two_types": ("cmd_vel", ahead, 1),
    "stamped": ("cmd_vel", TwistStamped(twist=ahead), 1),
    "best_effort": ("cmd_vel", ahead, qos_profile_sensor_data),
    "pedals": ("cmd_pedals", Joy(axes=[0.5, 0.0, 0.0]), 1),
    "goal": ("goal_pose", goal, 1),
    "path": ("cmd_path", Path(header=goal.header, poses=[goal]), 1),
    "ackermann": ("cmd_ackermann", AckermannDriveStamped(drive=AckermannDrive(speed=3.0)), 1),
    "reverse": ("cmd_vel", Twist(linear=Vector3(x=-6.0)), 1),
    "exit": ("cmd_vel", ahead, 1),
    "freeze": ("cmd_vel", ahead, 1),
    "wrong_type": ("cmd_vel", ahead.linear, 1),
}[form]


def answer(odometry):
    if odometry.twist.twist.linear.x > 2:
        if form == "exit":
            sys.exit(7)
        if form == "freeze":
            os.kill(os.getpid(), signal.SIGSTOP)
        print("moving", flush=True)
    publisher.publish(command)


rclpy.init()
node = rclpy.create_node("constant_driver")
publisher = node.create_publisher(type(command), f"/ugv/{topic}", qos)
node.create_subscription(Odometry, "/ugv/odom", answer, 1)
if form == "two_types":
    node.create_publisher(Joy, "/ugv/waypoints", 1)
rclpy.spin(node)
