"""Counts the clouds of one simulated minute that reach an rclpy subscriber with default settings."""

import argparse
import contextlib
import time

import rclpy
from geometry_msgs.msg import Twist, Vector3
from nav_msgs.msg import Odometry
from rclpy.executors import ExternalShutdownException
from rclpy.qos import qos_profile_sensor_data
from rclpy.time import Time
from sensor_msgs.msg import PointCloud2

MINUTE = 60_000_000_000  # ns
CLOUDS_A_MINUTE = 600
CREEP = Twist(linear=Vector3(x=0.4))


class Counter:
    def __init__(self, is_best_effort: bool) -> None:
        self.node = rclpy.create_node("cloud_counter")
        self.start: int | None = None
        self.arrivals: list[tuple[float, int]] = []
        self.commands = self.node.create_publisher(Twist, "/ugv/cmd_vel", 10)
        self.node.create_subscription(Odometry, "/ugv/odom", self.on_odometry, 10)
        qos = qos_profile_sensor_data if is_best_effort else 10
        self.node.create_subscription(PointCloud2, "/ugv/lidar/points", self.on_cloud, qos)

    def on_odometry(self, odometry: Odometry) -> None:
        # The minute begins once the vehicle moves, whether or not any cloud has come.
        if self.start is None and odometry.twist.twist.linear.x > 0.2:
            self.start = Time.from_msg(odometry.header.stamp).nanoseconds
        self.commands.publish(CREEP)

    def on_cloud(self, cloud: PointCloud2) -> None:
        if self.start and 0 <= Time.from_msg(cloud.header.stamp).nanoseconds - self.start < MINUTE:
            self.arrivals.append((time.monotonic(), len(cloud.data)))

    def __str__(self) -> str:
        count = f"{len(self.arrivals)} of {CLOUDS_A_MINUTE} clouds"
        if not self.arrivals:
            return count
        times, sizes = zip(*self.arrivals, strict=True)
        return f"{count} of {min(sizes) / 1e6:.1f} MB, over {times[-1] - times[0]:.1f} s by the wall clock"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--best-effort", action="store_true", help="subscribe as most LiDAR packages do")
    is_best_effort = parser.parse_args().best_effort
    rclpy.init()
    counter = Counter(is_best_effort)
    with contextlib.suppress(KeyboardInterrupt, ExternalShutdownException):
        rclpy.spin(counter.node)
    print(counter)


if __name__ == "__main__":
    main()
