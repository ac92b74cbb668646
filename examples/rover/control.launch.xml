<!-- The rover's own robot_state_publisher and controllers. They take twists on /ugv/cmd_vel, and drive the wheels. -->
<launch>
  <set_parameter name="use_sim_time" value="true"/>
  <node pkg="robot_state_publisher" exec="robot_state_publisher">
    <param name="robot_description" value="$(command 'xacro $(dirname)/rover.urdf.xacro ros2_control:=true')" type="str"/>
  </node>
  <node pkg="controller_manager" exec="ros2_control_node" output="screen">
    <param from="$(dirname)/controllers.yaml"/>
  </node>
  <node pkg="controller_manager" exec="spawner" output="screen"
        args="joint_state_broadcaster base_controller --param-file $(dirname)/controllers.yaml
              --controller-ros-args '-r /base_controller/cmd_vel:=/ugv/cmd_vel'"/>
</launch>
