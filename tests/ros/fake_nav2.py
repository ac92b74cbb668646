"""Stands in for Nav2 on its stock names. Like Nav2, it rejects its first goal, commands only while it has
a goal, and keeps to the speed limit. The argument is the action or topic that it serves, or `broken`."""

import math
import sys

from client import LATCHED, executor, node, subscribe, until
from geometry_msgs.msg import PoseStamped, Twist, Vector3
from nav2_msgs.action import FollowPath, NavigateThroughPoses, NavigateToPose
from nav2_msgs.msg import SpeedLimit
from nav_msgs.msg import OccupancyGrid, Odometry
from rclpy.action import ActionServer, CancelResponse, GoalResponse
from rclpy.qos import qos_profile_sensor_data
from rclpy.task import Future
from sensor_msgs.msg import LaserScan

ACTIONS = {
    "navigate_to_pose": (NavigateToPose, lambda goal: [goal.pose]),
    "navigate_through_poses": (NavigateThroughPoses, lambda goal: goal.poses),
    "follow_path": (FollowPath, lambda goal: goal.path.poses),
}
mode = sys.argv[1]
offers, ahead, running = [], [], []


def consider(request):
    offers.append(request)
    return GoalResponse.ACCEPT if len(offers) > 1 else GoalResponse.REJECT


def cancel(handle):
    ahead.clear()
    return CancelResponse.ACCEPT


async def execute(handle):
    if mode == "broken":
        node.get_logger().error("the costmap is blocked")
        handle.abort()
        return kind.Result(error_code=305)
    ahead[:] = poses_of(handle.request)
    running.append(Future())
    await running[-1]
    handle.succeed()
    return kind.Result()


def take(goal):
    ahead[:] = [goal]


def steer(odometry):
    pose = odometry.pose.pose

    def offset(goal):
        return goal.pose.position.x - pose.position.x, goal.pose.position.y - pose.position.y

    while len(ahead) > 1 and math.hypot(*offset(ahead[0])) < 2.5:
        ahead.pop(0)
    if ahead and math.hypot(*offset(ahead[0])) < 0.5:
        ahead.clear()
        if running:
            running.pop().set_result(None)
        else:
            commands.publish(Twist())
    if ahead:
        (east, north), speed = offset(ahead[0]), limits[-1].speed_limit
        bearing = math.atan2(north, east) - 2 * math.atan2(pose.orientation.z, pose.orientation.w)
        commands.publish(Twist(linear=Vector3(x=speed), angular=Vector3(z=speed / 4 * math.sin(bearing))))


scans, maps = (
    subscribe(LaserScan, "/scan", qos_profile_sensor_data),
    subscribe(OccupancyGrid, "/map", LATCHED),
)
limits = subscribe(SpeedLimit, "/speed_limit")
until(lambda: scans and maps and limits)
commands = node.create_publisher(Twist, "/cmd_vel", 1)
node.create_subscription(Odometry, "/odom", steer, 1)
if mode == "goal_pose":
    node.create_subscription(PoseStamped, "/goal_pose", take, 1)
else:
    name = "navigate_through_poses" if mode == "broken" else mode
    kind, poses_of = ACTIONS[name]
    server = ActionServer(node, kind, f"/{name}", execute, goal_callback=consider, cancel_callback=cancel)
executor.spin()
