"""What the test stacks share: a node that is driven from a plain loop."""

import rclpy
from rclpy.qos import DurabilityPolicy, QoSProfile

LATCHED = QoSProfile(depth=10, durability=DurabilityPolicy.TRANSIENT_LOCAL)

rclpy.init()
node = rclpy.create_node("client")
executor = rclpy.get_global_executor()
executor.add_node(node)
clients = {}


def until(condition):
    while not condition():
        executor.spin_once(timeout_sec=0.05)


def subscribe(kind, topic, qos=100):
    """A list that fills with the topic's messages."""
    messages = []
    node.create_subscription(kind, topic, messages.append, qos)
    return messages


def call(kind, name, **request):
    if name not in clients:
        clients[name] = node.create_client(kind, f"/fieldtrial/{name}")
        clients[name].wait_for_service()
    answer = clients[name].call_async(kind.Request(**request))
    until(answer.done)
    return answer.result()


def seconds(stamp):
    return stamp.sec + stamp.nanosec / 1e9
