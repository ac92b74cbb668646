"""Stands in for Nav2 on its stock names. Like Nav2 before it is active, it rejects its first goal."""

import math
import sys

from client import LATCHED, executor, gather, node, until
from geometry_msgs.msg import PoseStamped, Twist, Vector3
from nav2_msgs.action import NavigateToPose
from nav_msgs.msg import OccupancyGrid, Odometry
from rclpy.action import ActionServer, GoalResponse
from rclpy.qos import qos_profile_sensor_data
from sensor_msgs.msg import LaserScan

offers, goals = [], []


def consider(request):
    offers.append(request)
    return GoalResponse.ACCEPT if len(offers) > 1 else GoalResponse.REJECT


def steer(odometry):
    if goals:
        pose, goal = odometry.pose.pose, goals[-1].pose.position
        yaw = 2 * math.atan2(pose.orientation.z, pose.orientation.w)
        bearing = math.atan2(goal.y - pose.position.y, goal.x - pose.position.x) - yaw
        commands.publish(Twist(linear=Vector3(x=4.0), angular=Vector3(z=math.sin(bearing))))


scans, maps = gather(LaserScan, "/scan", qos_profile_sensor_data), gather(OccupancyGrid, "/map", LATCHED)
until(lambda: scans and maps)
commands = node.create_publisher(Twist, "/cmd_vel", 1)
node.create_subscription(Odometry, "/odom", steer, 1)
if sys.argv[1] == "goal_pose":
    goals = gather(PoseStamped, "/goal_pose")
else:
    server = ActionServer(
        node,
        NavigateToPose,
        "/navigate_to_pose",
        execute_callback=print,
        goal_callback=consider,
        handle_accepted_callback=lambda handle: goals.append(handle.request.pose),
    )
executor.spin()
