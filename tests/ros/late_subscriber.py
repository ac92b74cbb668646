"""Subscribes to what is latched only once a record is well under way, and prints the frames and markers."""

from client import LATCHED, seconds, subscribe, until
from tf2_msgs.msg import TFMessage
from visualization_msgs.msg import MarkerArray

moving = subscribe(TFMessage, "/tf")
until(lambda: len(moving) > 50 and seconds(moving[-1].transforms[0].header.stamp) > 1)
static, scenes = subscribe(TFMessage, "/tf_static", LATCHED), subscribe(MarkerArray, "/scene", LATCHED)
until(lambda: static and scenes)
print(*{edge.child_frame_id for it in moving + static for edge in it.transforms})
print(*{marker.ns for marker in scenes[0].markers})
