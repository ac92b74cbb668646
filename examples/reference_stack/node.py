"""The topics, and when to act.

The stack acts once it has every sensor's data up to some stamp, and then says so on `step_done`. It keeps
time by stamps alone, so it does the same in real time as in lock-step, where each sensor must measure once
a step.
"""

import time
from collections import deque
from functools import partial

import numpy as np
from geometry_msgs.msg import PoseStamped, Twist, Vector3
from nav_msgs.msg import Odometry, Path
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile
from sensor_msgs.msg import PointCloud2
from std_msgs.msg import Float64, Header
from tf2_msgs.msg import TFMessage

from conversions import SECOND, array_of, field_of, motion_of, nanoseconds, points_of, pose_of, stamp_of
from geometry import Array, Pose
from pilot import Pilot
from pursuit import STOP, Command
from status import StatusPublisher
from tracker import is_orange

CAMERA, LIDAR = "camera/points", "lidar/points"
# From a cloud's stamp to the end of its measurement: a LiDAR stamps the start of its turn.
DURATIONS = {CAMERA: 0, LIDAR: SECOND // 10}
SILENCE = SECOND // 2  # of simulated time, after which the vehicle is stopped
STEP_PATIENCE = 5.0  # s by the wall clock, for data that a step should have brought
LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)


class StackNode:
    def __init__(self, node: Node, pilot: Pilot) -> None:
        self.pilot, self.log = pilot, node.get_logger()
        self.sensors = [CAMERA] * pilot.follows + [LIDAR] * pilot.avoids
        self.mounts: dict[str, tuple[str, Pose]] = {}
        self.odometry: deque[Odometry] = deque(maxlen=100)
        self.clouds: dict[str, PointCloud2] = {}
        self.seen_until = dict.fromkeys(self.sensors, 0)
        self.acted_at = 0
        self.awaits_slot = pilot.follows
        self.is_blind = False
        self.step, self.step_came = 0, 0.0

        self.commands = node.create_publisher(Twist, "cmd_vel", 1)
        self.status = StatusPublisher(node)
        self.answers = node.create_publisher(Header, "step_done", 1)
        node.create_subscription(TFMessage, "/tf_static", self.on_mounts, LATCHED)
        node.create_subscription(Path, "waypoints", lambda path: self.on_goal(path.poses[-1]), LATCHED)
        node.create_subscription(Float64, "target_speed", self.on_target_speed, LATCHED)
        node.create_subscription(PoseStamped, "formation_slot", self.on_slot, LATCHED)
        node.create_subscription(Odometry, "odom", self.on_odometry, 10)
        for sensor in self.sensors:
            node.create_subscription(PointCloud2, sensor, partial(self.on_cloud, sensor), 1)
        node.create_subscription(Header, "step", self.on_step, 1)
        node.create_timer(0.5, self.answer_if_blind)

    def on_mounts(self, message: TFMessage) -> None:
        for edge in message.transforms:
            pose = pose_of(edge.transform.translation, edge.transform.rotation)
            self.mounts[edge.child_frame_id] = (edge.header.frame_id, pose)

    def on_goal(self, goal: PoseStamped) -> None:
        self.pilot.goal = array_of(goal.pose.position)[:2]

    def on_target_speed(self, speed: Float64) -> None:
        self.pilot.target_speed = speed.data

    def on_slot(self, slot: PoseStamped) -> None:
        self.pilot.distance_behind = -slot.pose.position.x if slot.header.frame_id else None
        self.awaits_slot = False

    def on_odometry(self, odometry: Odometry) -> None:
        self.odometry.append(odometry)
        self.act_if_ready()
        in_real_time = not self.step
        if in_real_time and self.acted_at and nanoseconds(odometry.header.stamp) > self.acted_at + SILENCE:
            self.stop_blind()

    def on_cloud(self, sensor: str, cloud: PointCloud2) -> None:
        self.clouds[sensor] = cloud
        self.act_if_ready()

    def on_step(self, step: Header) -> None:
        self.step, self.step_came = nanoseconds(step.stamp), time.monotonic()
        self.answer_if_blind()

    def act_if_ready(self) -> None:
        # The first command starts the mission, so none is sent until all is there.
        is_briefed = self.pilot.has_orders and not self.awaits_slot
        if not (is_briefed and self.mounts and self.odometry and len(self.clouds) == len(self.sensors)):
            return
        ends = {sensor: self.measured_until(sensor) for sensor in self.sensors}
        latest = self.odometry[-1]
        if min(ends.values()) <= self.acted_at or max(ends.values()) > nanoseconds(latest.header.stamp):
            return
        for sensor, end in ends.items():
            if end > self.seen_until[sensor]:
                self.look(sensor, end)
        self.acted_at, self.is_blind = min(ends.values()), False
        self.send(self.pilot.command(motion_of(latest)))
        self.status.publish(self.pilot, latest)
        self.answers.publish(Header(stamp=stamp_of(self.acted_at)))

    def measured_until(self, sensor: str) -> int:
        return nanoseconds(self.clouds[sensor].header.stamp) + DURATIONS[sensor]

    def look(self, sensor: str, end: int) -> None:
        cloud = self.clouds[sensor]
        odometry = min(self.odometry, key=lambda odometry: abs(nanoseconds(odometry.header.stamp) - end))
        motion = motion_of(odometry)
        delay = (nanoseconds(cloud.header.stamp) - nanoseconds(odometry.header.stamp)) / SECOND
        if sensor == LIDAR:
            points = self.in_body(points_of(cloud), cloud.header.frame_id)
            self.pilot.see_returns(motion, motion.place(points, delay + field_of(cloud, "time")))
        else:
            blue, green, red = field_of(cloud, "rgb", "3u1").T
            points = self.in_body(points_of(cloud, is_orange(red, green, blue)), cloud.header.frame_id)
            elapsed = (end - self.seen_until[sensor]) / SECOND
            self.pilot.see_orange(motion, elapsed, motion.place(points, np.full(len(points), delay)))
        self.seen_until[sensor] = end

    def in_body(self, points: Array, frame: str) -> Array:
        while frame in self.mounts:
            frame, mount = self.mounts[frame]
            points = mount.place(points)
        return points

    def answer_if_blind(self) -> None:
        """In lock-step no time passes while the stack waits, so only the wall clock can tell of silence."""
        is_overdue = self.is_blind or time.monotonic() > self.step_came + STEP_PATIENCE
        if self.acted_at and self.step > self.acted_at and is_overdue:
            self.stop_blind()
            self.answers.publish(Header(stamp=stamp_of(self.step)))

    def stop_blind(self) -> None:
        if not self.is_blind:
            self.log.warning(f"Stopping: nothing new on {min(self.sensors, key=self.measured_until)}")
        self.is_blind = True
        self.send(STOP)

    def send(self, command: Command) -> None:
        speed, yaw_rate = map(float, command)
        self.commands.publish(Twist(linear=Vector3(x=speed), angular=Vector3(z=yaw_rate)))
