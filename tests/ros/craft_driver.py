"""Steers any craft through its goals by twists, in lock-step, and prints what its sensors last said."""

import json
import math
import sys

from client import LATCHED, node, seconds, subscribe, until
from geometry_msgs.msg import PoseStamped, Twist, TwistWithCovarianceStamped, Vector3
from nav_msgs.msg import Odometry
from sensor_msgs.msg import FluidPressure, LaserScan, NavSatFix, Range
from std_msgs.msg import Float64, Header

gain = float(sys.argv[1])
goals, speeds = subscribe(PoseStamped, "/it/goal", LATCHED), subscribe(Float64, "/it/target_speed", LATCHED)
steps, states = subscribe(Header, "/it/step"), subscribe(Odometry, "/it/odom")
pressures, fixes = subscribe(FluidPressure, "/it/pressure"), subscribe(NavSatFix, "/it/gnss/fix")
heights, profiles = subscribe(Range, "/it/dvl/altitude"), subscribe(LaserScan, "/it/profiler")
velocities = subscribe(TwistWithCovarianceStamped, "/it/dvl/twist")
commands, done = (
    node.create_publisher(Twist, "/it/cmd_vel", 1),
    node.create_publisher(Header, "/it/step_done", 1),
)

until(lambda: goals and speeds and states)
while True:
    until(lambda: steps and states[-1].header.stamp == steps[-1].stamp)
    step, pose, goal = steps.pop(), states[-1].pose.pose, goals[-1].pose.position
    at, q = pose.position, pose.orientation
    yaw = math.atan2(2 * (q.w * q.z + q.x * q.y), 1 - 2 * (q.y**2 + q.z**2))
    turn = math.remainder(math.atan2(goal.y - at.y, goal.x - at.x) - yaw, math.tau)
    forward = Vector3(x=speeds[-1].data, z=gain * (goal.z - at.z))
    commands.publish(Twist(linear=forward, angular=Vector3(z=2 * gain * turn)))
    done.publish(step)
    if pressures and fixes and heights and profiles and velocities:
        said = {
            "time": seconds(step.stamp),
            "pressure": pressures[-1].fluid_pressure,
            "fix": fixes[-1].status.status,
            "altitude": heights[-1].range,
            "nadir": min(profiles[-1].ranges),
            "speed": velocities[-1].twist.twist.linear.x,
        }
        print(json.dumps(said), flush=True)
