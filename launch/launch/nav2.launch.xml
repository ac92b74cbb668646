<!-- Nav2 for a mission that has `ros: nav2`. fieldtrial localises the vehicle, so there is no AMCL. -->
<launch>
  <arg name="model" default="fed_alpha" description="fed_alpha, skid_robot or tracked_robot"/>
  <arg name="params_file" default="$(find-pkg-share fieldtrial_bringup)/config/nav2/$(var model).yaml"
       description="What is laid over common.yaml"/>
  <let name="common" value="$(find-pkg-share fieldtrial_bringup)/config/nav2/common.yaml"/>

  <node pkg="nav2_controller" exec="controller_server" output="screen">
    <param from="$(var common)"/>
    <param from="$(var params_file)"/>
  </node>
  <node pkg="nav2_planner" exec="planner_server" output="screen">
    <param from="$(var common)"/>
    <param from="$(var params_file)"/>
  </node>
  <node pkg="nav2_behaviors" exec="behavior_server" output="screen">
    <param from="$(var common)"/>
    <param from="$(var params_file)"/>
  </node>
  <node pkg="nav2_bt_navigator" exec="bt_navigator" output="screen">
    <param from="$(var common)"/>
    <param from="$(var params_file)"/>
  </node>
  <node pkg="nav2_lifecycle_manager" exec="lifecycle_manager" name="lifecycle_manager_navigation" output="screen">
    <param from="$(var common)"/>
  </node>
</launch>
