"""A stack that prints one figure from each of several sensors, and ends."""

import json
import math
import sys

import rclpy
from sensor_msgs.msg import Image, Imu, LaserScan, NavSatFix

heard = {}
rclpy.init()
node = rclpy.create_node("sensor_reader")


def sample(name, kind, topic, figure):
    node.create_subscription(
        kind, f"/ugv/{topic}", lambda message: heard.setdefault(name, figure(message)), 1
    )


sample("gravity", Imu, "imu/data", lambda imu: math.ceil(imu.linear_acceleration.z))
sample("latitude", NavSatFix, "gnss/fix", lambda fix: round(fix.latitude, 3))
sample("rays", LaserScan, "scan", lambda scan: len(scan.ranges))
sample("depth", Image, "camera/depth/image_raw", lambda image: image.encoding)
while len(heard) < 4:
    rclpy.spin_once(node)
print(json.dumps(heard))
# Ending with success would be taken for a hand-over, and waited out.
sys.exit(1)
