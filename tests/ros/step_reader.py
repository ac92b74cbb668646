"""A lock-step stack that waits for just what each step lists, and prints how much it had when it answered."""

import json

from client import node, subscribe, until
from geometry_msgs.msg import Twist, Vector3
from nav_msgs.msg import Odometry
from sensor_msgs.msg import NavSatFix, PointCloud2
from std_msgs.msg import Header, String

kinds = {"/ugv/odom": Odometry, "/ugv/lidar/points": PointCloud2, "/ugv/gnss/fix": NavSatFix}
heard = {topic: subscribe(kind, topic) for topic, kind in kinds.items()}
until(lambda: all(heard.values()))
contents = subscribe(String, "/ugv/step_contents")
commands = node.create_publisher(Twist, "/ugv/cmd_vel", 1)
done = node.create_publisher(Header, "/ugv/step_done", 10)


def latest(topic):
    stamp = heard[topic][-1].header.stamp
    return stamp.sec, stamp.nanosec


def has_all():
    listed = json.loads(contents[-1].data)["topics"]
    return all(latest(topic) >= (it["sec"], it["nanosec"]) for topic, it in listed.items())


while True:
    until(lambda: contents and has_all())
    step = json.loads(contents[-1].data)
    contents.clear()
    print(
        json.dumps({"listed": step["topics"], "had": {topic: latest(topic) for topic in heard}}), flush=True
    )
    commands.publish(Twist(linear=Vector3(x=2.0)))
    answer = Header()
    answer.stamp.sec, answer.stamp.nanosec = step["stamp"]["sec"], step["stamp"]["nanosec"]
    done.publish(answer)
