"""Reads every sensor both reliably and by best effort, and all that is latched, and prints what it found."""

import json
from xml.etree import ElementTree

from client import LATCHED, subscribe, until
from geometry_msgs.msg import PoseStamped
from nav_msgs.msg import Odometry
from rclpy.qos import qos_profile_sensor_data
from sensor_msgs.msg import CameraInfo, Image, Imu, LaserScan, NavSatFix, PointCloud2
from std_msgs.msg import String
from visualization_msgs.msg import MarkerArray

SENSORS = {
    "odom": Odometry,
    "imu/data": Imu,
    "gnss/fix": NavSatFix,
    "scan": LaserScan,
    "lidar/points": PointCloud2,
    "detector/objects": PointCloud2,
    "camera/image_raw": Image,
    "camera/camera_info": CameraInfo,
    "camera/depth/image_raw": Image,
    "camera/points": PointCloud2,
}
heard = [
    subscribe(kind, f"/ugv/{topic}", qos)
    for topic, kind in SENSORS.items()
    for qos in (1, qos_profile_sensor_data)
]
urdf, zones = (
    subscribe(String, "/ugv/robot_description", LATCHED),
    subscribe(String, "/mission/zones", LATCHED),
)
markers, goal = (
    subscribe(MarkerArray, "/mission/markers", LATCHED),
    subscribe(PoseStamped, "/ugv/goal", LATCHED),
)
until(lambda: all(heard) and urdf and zones and markers and goal)

found = {
    "wheels": len(
        ElementTree.fromstring(urdf[0].data).findall("link[@name='ugv/base_link']/visual/geometry/cylinder")
    ),
    "zones": [[zone["name"], zone["speed_limit"]] for zone in json.loads(zones[0].data)],
    "labels": [marker.text for marker in markers[0].markers if marker.type == marker.TEXT_VIEW_FACING],
    "goal": goal[0].header.frame_id,
}
print(json.dumps(found))
raise SystemExit(1)
