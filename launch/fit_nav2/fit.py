"""Asks the running simulator for its vehicle and its task, and writes Nav2 parameters that fit them."""

import argparse
import json
import sys
from pathlib import Path
from typing import Any

import rclpy
import yaml
from nav_msgs.msg import OccupancyGrid
from rclpy.qos import DurabilityPolicy, QoSProfile
from sensor_msgs.msg import NavSatFix
from std_msgs.msg import Float64, String
from tf2_msgs.msg import TFMessage

from nav2_parameters import Mission, parameters

LATCHED = QoSProfile(depth=10, durability=DurabilityPolicy.TRANSIENT_LOCAL)
NEEDED = {"/limits": String, "/waypoint_reach": Float64, "/mission/places": String, "/map_origin": NavSatFix}
# The simulator publishes one of these. Where it is the second, the first may be a mapper's of the stack.
MAPS = ["/mission/no_go_map", "/map"]


def listen() -> Mission:
    node = rclpy.create_node("fit_nav2")
    heard: dict[str, Any] = {}
    for topic, kind in (NEEDED | dict.fromkeys(MAPS, OccupancyGrid)).items():
        node.create_subscription(kind, topic, lambda it, topic=topic: heard.update({topic: it}), LATCHED)
    # Other nodes may publish on this too, so all its messages are kept.
    statics: list[TFMessage] = []
    node.create_subscription(TFMessage, "/tf_static", statics.append, LATCHED)
    while True:
        missing = [topic for topic in NEEDED if topic not in heard] + ([] if statics else ["/tf_static"])
        missing += [] if any(topic in heard for topic in MAPS) else ["/map"]
        if not missing:
            break
        waiting = f"Waiting for {', '.join(missing)}, from a mission with `ros: nav2` and one ground vehicle"
        node.get_logger().info(waiting, throttle_duration_sec=5.0, skip_first=True)
        rclpy.spin_once(node, timeout_sec=1.0)
    map_topic = next(topic for topic in MAPS if topic in heard)
    return Mission(
        limits=json.loads(heard["/limits"].data),
        reach=heard["/waypoint_reach"].data,
        places=list(json.loads(heard["/mission/places"].data).values()),
        origin=(heard["/map_origin"].latitude, heard["/map_origin"].longitude),
        map_topic=map_topic,
        map_resolution=heard[map_topic].info.resolution,
        is_localised=any(edge.child_frame_id == "odom" for it in statics for edge in it.transforms),
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--controller", choices=["pure_pursuit", "mppi"], default="pure_pursuit")
    parser.add_argument("--localisation", choices=["simulator", "gnss"], default="simulator")
    parser.add_argument("file", type=Path)
    options = parser.parse_args()
    rclpy.init()
    mission = listen()
    if mission.is_localised and options.localisation == "gnss":
        sys.exit(
            "error: the simulator publishes the vehicle's pose, so robot_localization must not. "
            "Leave out localisation:=gnss, or set the sensors and `ros.tf` as the mission nav2_gnss does"
        )
    if not mission.is_localised and options.localisation == "simulator":
        print(
            "This mission's `ros.tf` leaves the pose to the stack. "
            "Nav2 will fail unless a node of yours publishes it, or you add localisation:=gnss"
        )
    # ROS 2 refuses YAML's aliases, and JSON has none.
    fitted = json.loads(json.dumps(parameters(mission, options.controller)))
    options.file.write_text(yaml.safe_dump(fitted, sort_keys=False))
    print(f"Nav2's parameters for this vehicle are in {options.file}")


main()
