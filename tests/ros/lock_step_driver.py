"""A lock-step stack whose commands depend on what it is told, so that any difference grows."""

import argparse
import math
import random
import time

from client import call, node, seconds, subscribe, until
from geometry_msgs.msg import Twist, Vector3
from nav_msgs.msg import Odometry
from rosgraph_msgs.msg import Clock
from std_msgs.msg import Header
from std_srvs.srv import Trigger
from tf2_msgs.msg import TFMessage

parser = argparse.ArgumentParser()
parser.add_argument("--delay-seed", type=int, help="a seed for delays of up to half a second")
parser.add_argument("--resets", type=int, default=0)
parser.add_argument("--hang", action="store_true")
options = parser.parse_args()
delays = random.Random(options.delay_seed)

steps, odometry = subscribe(Header, "/ugv/step"), subscribe(Odometry, "/ugv/odom")
clock, tf = subscribe(Clock, "/clock"), subscribe(TFMessage, "/tf")
commands = node.create_publisher(Twist, "/ugv/cmd_vel", 10)
done = node.create_publisher(Header, "/ugv/step_done", 10)
STALE = Twist(linear=Vector3(x=-9.0), angular=Vector3(z=1.0))


def state_at_the_step():
    return steps and next((it for it in reversed(odometry) if it.header.stamp == steps[-1].stamp), None)


while True:
    until(state_at_the_step)
    state, step = state_at_the_step(), steps[-1]
    steps.clear()
    speed = state.twist.twist.linear.x
    if speed > 1 and options.hang:
        until(lambda: False)
    if speed > 1 and options.resets:
        options.resets -= 1
        commands.publish(STALE)
        assert call(Trigger, "reset").success
        commands.publish(STALE)
        until(lambda: len(steps) > 1)
        for stamps in ([it.clock for it in clock], [it.transforms[0].header.stamp for it in tf]):
            assert list(map(seconds, stamps)) == sorted(map(seconds, stamps)), "time went back"
        assert call(Trigger, "start").success
        continue
    if options.delay_seed:
        time.sleep(delays.uniform(0, 0.5))
    commands.publish(Twist(linear=Vector3(x=4.0), angular=Vector3(z=0.3 * math.sin(40 * speed))))
    done.publish(step)
