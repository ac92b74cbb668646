<launch>
  <arg name="view" default="ugv" description="ugv, for a vehicle of that name; or nav2, for that preset"/>

  <node pkg="rviz2" exec="rviz2" args="-d $(find-pkg-share fieldtrial_bringup)/rviz/$(var view).rviz">
    <param name="use_sim_time" value="true"/>
  </node>
</launch>
