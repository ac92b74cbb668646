"""Prints the parameters that rcl gives the node named by the first argument, from the files that follow."""

import json
import sys

import rclpy

namespace, _, name = sys.argv[1].rpartition("/")
rclpy.init(args=["--ros-args", *(part for file in sys.argv[2:] for part in ("--params-file", file))])
node = rclpy.create_node(name, namespace=namespace, automatically_declare_parameters_from_overrides=True)
print(json.dumps({name: parameter.value for name, parameter in node.get_parameters_by_prefix("").items()}))
