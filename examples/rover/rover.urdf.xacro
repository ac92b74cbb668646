<?xml version="1.0"?>
<!-- A small rover of 24 kg. With steering:=ackermann its front wheels steer. -->
<robot name="rover" xmlns:xacro="http://www.ros.org/wiki/xacro">
  <xacro:arg name="steering" default="skid"/>
  <xacro:arg name="ros2_control" default="false"/>
  <xacro:property name="is_steered" value="${'$(arg steering)' == 'ackermann'}"/>
  <xacro:property name="radius" value="0.12"/>

  <xacro:macro name="solid" params="mass x y z colour rpy:='0 0 0' *shape">
    <inertial>
      <mass value="${mass}"/>
      <inertia ixx="${mass * (y**2 + z**2) / 12}" ixy="0" ixz="0"
               iyy="${mass * (x**2 + z**2) / 12}" iyz="0" izz="${mass * (x**2 + y**2) / 12}"/>
    </inertial>
    <visual>
      <origin rpy="${rpy}"/>
      <geometry><xacro:insert_block name="shape"/></geometry>
      <material name="${colour}"/>
    </visual>
    <collision>
      <origin rpy="${rpy}"/>
      <geometry><xacro:insert_block name="shape"/></geometry>
    </collision>
  </xacro:macro>

  <xacro:macro name="wheel" params="name x y is_steered:=false">
    <link name="${name}_hub"/>
    <joint name="${name}_steering" type="${'revolute' if is_steered else 'fixed'}">
      <parent link="base_link"/>
      <child link="${name}_hub"/>
      <origin xyz="${x} ${y} -0.05"/>
      <axis xyz="0 0 1"/>
      <limit lower="-0.6" upper="0.6" effort="20" velocity="3"/>
    </joint>
    <link name="${name}_wheel">
      <xacro:solid mass="1" x="0.2" y="0.08" z="0.2" colour="black" rpy="${pi / 2} 0 0">
        <cylinder radius="${radius}" length="0.08"/>
      </xacro:solid>
    </link>
    <joint name="${name}" type="continuous">
      <parent link="${name}_hub"/>
      <child link="${name}_wheel"/>
      <axis xyz="0 1 0"/>
      <limit effort="8" velocity="15"/>
    </joint>
  </xacro:macro>

  <material name="black"><color rgba="0.15 0.15 0.15 1"/></material>
  <material name="orange"><color rgba="0.9 0.45 0.1 1"/></material>

  <link name="base_link">
    <xacro:solid mass="19.5" x="0.6" y="0.36" z="0.16" colour="orange"><box size="0.6 0.36 0.16"/></xacro:solid>
  </link>
  <xacro:wheel name="front_left" x="0.2" y="0.25" is_steered="${is_steered}"/>
  <xacro:wheel name="front_right" x="0.2" y="-0.25" is_steered="${is_steered}"/>
  <xacro:wheel name="rear_left" x="-0.2" y="0.25"/>
  <xacro:wheel name="rear_right" x="-0.2" y="-0.25"/>

  <link name="laser">
    <xacro:solid mass="0.5" x="0.08" y="0.08" z="0.08" colour="black"><cylinder radius="0.04" length="0.08"/></xacro:solid>
  </link>
  <joint name="laser_mount" type="fixed">
    <parent link="base_link"/>
    <child link="laser"/>
    <origin xyz="0.15 0 0.12"/>
  </joint>
  <gazebo reference="laser">
    <sensor name="front_laser" type="gpu_lidar">
      <update_rate>15</update_rate>
      <topic>front/scan</topic>
      <lidar>
        <scan><horizontal><samples>541</samples><min_angle>-2.356</min_angle><max_angle>2.356</max_angle></horizontal></scan>
        <range><min>0.1</min><max>20</max></range>
      </lidar>
    </sensor>
  </gazebo>

  <xacro:if value="$(arg ros2_control)">
    <xacro:macro name="motor" params="name interface">
      <joint name="${name}">
        <command_interface name="${interface}"/>
        <state_interface name="position"/>
        <state_interface name="velocity"/>
      </joint>
    </xacro:macro>
    <ros2_control name="wheels" type="system">
      <hardware>
        <plugin>joint_state_topic_hardware_interface/JointStateTopicSystem</plugin>
        <!-- Older versions of the plugin otherwise send nothing to wheels that stand still. -->
        <param name="trigger_joint_command_threshold">-1</param>
      </hardware>
      <xacro:motor name="front_left${'_steering' if is_steered else ''}" interface="${'position' if is_steered else 'velocity'}"/>
      <xacro:motor name="front_right${'_steering' if is_steered else ''}" interface="${'position' if is_steered else 'velocity'}"/>
      <xacro:motor name="rear_left" interface="velocity"/>
      <xacro:motor name="rear_right" interface="velocity"/>
    </ros2_control>
  </xacro:if>
</robot>
