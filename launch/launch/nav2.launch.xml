<!-- Nav2 for a mission that has `ros: nav2`. It asks the running simulator for the vehicle's size and limits. -->
<launch>
  <arg name="controller" default="pure_pursuit">
    <choice value="pure_pursuit"/>
    <choice value="mppi"/>
  </arg>
  <arg name="localisation" default="simulator" description="With gnss, robot_localization publishes the transforms">
    <choice value="simulator"/>
    <choice value="gnss"/>
  </arg>
  <arg name="params_file" default="" description="Parameters of your own, which are laid over all others"/>
  <include file="$(dirname)/nav2_nodes.py"/>
</launch>
