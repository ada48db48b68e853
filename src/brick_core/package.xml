<?xml version="1.0"?>
<package format="3">
  <name>brick_core</name>
  <version>0.1.0</version>
  <description>The line file, calibration, catalogue and what all nodes share</description>
  <maintainer email="noreply@brick-sorter.invalid">Brick Sorter</maintainer>
  <license>Apache-2.0</license>

  <exec_depend>brick_msgs</exec_depend>
  <exec_depend>builtin_interfaces</exec_depend>
  <exec_depend>diagnostic_msgs</exec_depend>
  <exec_depend>geometry_msgs</exec_depend>
  <exec_depend>python3-numpy</exec_depend>
  <exec_depend>python3-yaml</exec_depend>
  <exec_depend>rcl_interfaces</exec_depend>
  <exec_depend>rclpy</exec_depend>
  <exec_depend>rosgraph_msgs</exec_depend>
  <exec_depend>sensor_msgs</exec_depend>
  <exec_depend>std_msgs</exec_depend>
  <exec_depend>std_srvs</exec_depend>

  <export>
    <build_type>ament_python</build_type>
  </export>
</package>
