"""Drives straight ahead, and publishes a plan, a costmap, a wrong pose, a log and a flood."""

import array
import sys

import rclpy
from geometry_msgs.msg import Point, Pose, PoseStamped, Twist, Vector3
from nav_msgs.msg import MapMetaData, OccupancyGrid, Odometry, Path
from rclpy.qos import DurabilityPolicy, QoSProfile, qos_profile_sensor_data
from sensor_msgs.msg import Temperature
from std_msgs.msg import String

warning = sys.argv[1]
count = 0


def answer(odometry):
    global count
    if not all(it.get_subscription_count() for it in (plans, costmaps, estimates, heat, flood, forged)):
        return
    count += 1
    commands.publish(Twist(linear=Vector3(x=4.0)))
    header, x = odometry.header, odometry.pose.pose.position.x
    header.frame_id = "map"
    odometry.pose.pose.position.y += 3.0
    estimates.publish(odometry)
    flood.publish(String(data="x" * 20_000))
    if count % 25 == 0:
        poses = [PoseStamped(pose=Pose(position=Point(x=x + ahead, y=ahead / 2))) for ahead in range(10)]
        plans.publish(Path(header=header, poses=poses))
        heat.publish(Temperature(header=header, temperature=36.6))
        forged.publish(String(data='{"event": "rollover", "vehicle": 0}'))
        node.get_logger().warning(warning)


rclpy.init()
node = rclpy.create_node("talkative")
commands = node.create_publisher(Twist, "/ugv/cmd_vel", 1)
estimates = node.create_publisher(Odometry, "/ugv/pose_estimate", 10)
plans = node.create_publisher(Path, "/plan", 1)
heat = node.create_publisher(Temperature, "/heat", qos_profile_sensor_data)
flood = node.create_publisher(String, "/flood", 10)
forged = node.create_publisher(String, "/events", 10)
latched = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
costmaps = node.create_publisher(OccupancyGrid, "/costmap", latched)
info = MapMetaData(resolution=1.0, width=40, height=20, origin=Pose(position=Point(x=-20.0, y=-10.0)))
grid = OccupancyGrid(info=info, data=array.array("b", [100] * 40 + [0] * 760))
grid.header.frame_id = "map"
costmaps.publish(grid)
node.create_subscription(Odometry, "/ugv/odom", answer, 10)
rclpy.spin(node)
