"""A stack that drives in a curve, saves one of every message at speed as JSON, and ends."""

import array
import json
import sys

import rclpy
from geometry_msgs.msg import Twist, Vector3
from nav_msgs.msg import Odometry, Path
from rclpy.qos import DurabilityPolicy, QoSProfile
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import CameraInfo, Image, NavSatFix, PointCloud2
from tf2_msgs.msg import TFMessage

LATCHED = {"/tf_static": TFMessage, "/ugv/route": Path, "/map_origin": NavSatFix}
STREAMS = {
    "/clock": Clock,
    "/tf": TFMessage,
    "/ugv/odom": Odometry,
    "/ugv/lidar/points": PointCloud2,
    "/ugv/camera/image_raw": Image,
    "/ugv/camera/camera_info": CameraInfo,
}
SWEEP_NS = 100_000_000
latched, by_stamp, complete = {}, {}, []


def plain(value):
    if hasattr(value, "get_fields_and_field_types"):
        return {field: getattr(value, field) for field in value.get_fields_and_field_types()}
    return value.tolist() if isinstance(value, array.array) or hasattr(value, "dtype") else value


def time_of(tf):
    return tf.transforms[0].header.stamp.sec * 10**9 + tf.transforms[0].header.stamp.nanosec


def hear(topic, message):
    stamp = (
        message.clock
        if topic == "/clock"
        else (message.transforms[0] if topic == "/tf" else message).header.stamp
    )
    heard = by_stamp.setdefault((stamp.sec, stamp.nanosec), {})
    heard[topic] = message
    if len(latched) == len(LATCHED) and topic == "/ugv/odom":
        commands.publish(Twist(linear=Vector3(x=4.0), angular=Vector3(z=0.3)))
    if len(heard) == len(STREAMS) and heard["/ugv/odom"].twist.twist.linear.x > 3.9:
        complete.append(heard)
    # A cloud's last points need the frames at the end of its sweep, which may be read after it.
    if complete and topic == "/tf" and time_of(message) >= time_of(complete[0]["/tf"]) + SWEEP_NS:
        with open(sys.argv[1], "w") as file:
            all_tf = [messages["/tf"] for messages in by_stamp.values() if "/tf" in messages]
            json.dump(latched | complete[0] | {"all /tf": sorted(all_tf, key=time_of)}, file, default=plain)
        sys.exit()


rclpy.init()
node = rclpy.create_node("listener")
commands = node.create_publisher(Twist, "/ugv/cmd_vel", 1)
for topic, kind in LATCHED.items():
    qos = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
    node.create_subscription(kind, topic, lambda message, topic=topic: latched.update({topic: message}), qos)
for topic, kind in STREAMS.items():
    node.create_subscription(kind, topic, lambda message, topic=topic: hear(topic, message), 1000)
rclpy.spin(node)
