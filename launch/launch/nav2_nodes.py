"""The nodes of nav2.launch.xml. They start once their parameters have been fitted to the running mission."""

import sys
from pathlib import Path
from typing import Any

from launch.actions import ExecuteProcess, OpaqueFunction
from launch.logging import launch_config
from launch_ros.actions import Node

from launch import LaunchContext, LaunchDescription

SHARE = Path(__file__).parent.parent
CONFIG = SHARE / "config/nav2"
NAV2 = [
    ("nav2_controller", "controller_server"),
    ("nav2_planner", "planner_server"),
    ("nav2_behaviors", "behavior_server"),
    ("nav2_bt_navigator", "bt_navigator"),
]


def nodes(parameters: list[Any], localises: bool) -> list[Node]:
    def node(package: str, executable: str, **options: Any) -> Node:
        return Node(package=package, executable=executable, parameters=parameters, output="screen", **options)

    started = [node(*names) for names in NAV2]
    started.append(node("nav2_lifecycle_manager", "lifecycle_manager", name="lifecycle_manager_navigation"))
    if localises:
        local, in_map = [("odometry/filtered", "odometry/local")], [("odometry/filtered", "odometry/global")]
        fix = [("gps/fix", "gnss/fix")]
        started += [
            node("robot_localization", "ekf_node", name="ekf_odom", remappings=local),
            node("robot_localization", "ekf_node", name="ekf_map", remappings=in_map),
            node(
                "robot_localization",
                "navsat_transform_node",
                name="navsat_transform",
                remappings=in_map + fix,
            ),
        ]
    return started


def fit_and_start(context: LaunchContext) -> list[ExecuteProcess]:
    settings = context.launch_configurations
    controller, localises = settings["controller"], settings["localisation"] == "gnss"
    fitted = Path(launch_config.log_dir) / "nav2_fitted.yaml"
    files = [CONFIG / "common.yaml", CONFIG / f"{controller}.yaml", CONFIG / "localisation.yaml", fitted]
    if settings["params_file"]:
        # launch_ros would only warn of a missing file, and the wrong parameters would be assessed.
        files.append(Path(settings["params_file"]).expanduser().resolve(strict=True))

    def start(event: Any, _: LaunchContext) -> list[Node]:
        if event.returncode != 0:
            raise RuntimeError("Nav2 was not started, since its parameters could not be fitted")
        return nodes([str(file) for file in files], localises)

    options = [f"--{name}={settings[name]}" for name in ("controller", "localisation")]
    command = [sys.executable, str(SHARE / "fit_nav2/fit.py"), *options, str(fitted)]
    return [ExecuteProcess(cmd=command, name="fit_nav2", output="screen", on_exit=start)]


def generate_launch_description() -> LaunchDescription:
    return LaunchDescription([OpaqueFunction(function=fit_and_start)])
