<?xml version="1.0"?>
<package format="3">
  <name>brick_perception</name>
  <version>0.1.0</version>
  <description>The camera, motion and detector nodes, and the shipped model</description>
  <maintainer email="noreply@brick-sorter.invalid">Brick Sorter</maintainer>
  <license>Apache-2.0</license>

  <exec_depend>brick_core</exec_depend>
  <exec_depend>brick_msgs</exec_depend>
  <exec_depend>rclpy</exec_depend>
  <exec_depend>sensor_msgs</exec_depend>

  <export>
    <build_type>ament_python</build_type>
  </export>
</package>
