"""A mission, to include beside your own nodes. All of them stop when it ends.

`ros2 launch` does not exit with the verdict, so in CI let `fieldtrial run --stack` start the stack instead.
"""

from launch.actions import DeclareLaunchArgument, ExecuteProcess, Shutdown
from launch.substitutions import LaunchConfiguration

from launch import LaunchDescription


def generate_launch_description() -> LaunchDescription:
    run = ["fieldtrial", "run", LaunchConfiguration("mission"), "--out", LaunchConfiguration("out")]
    return LaunchDescription(
        [
            DeclareLaunchArgument("mission", description="A file, or the name of a bundled mission"),
            DeclareLaunchArgument("out", default_value="runs/latest", description="Replaces any run there"),
            ExecuteProcess(cmd=[*run, "--overwrite"], output="screen", on_exit=Shutdown()),
        ]
    )
