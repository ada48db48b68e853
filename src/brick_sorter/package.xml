<?xml version="1.0"?>
<package format="3">
  <name>brick_sorter</name>
  <version>0.1.0</version>
  <description>The simulated belt, the bag player, the operator's page, the vision_msgs bridge and an example arm</description>
  <maintainer email="noreply@brick-sorter.invalid">Brick Sorter</maintainer>
  <license>Apache-2.0</license>

  <exec_depend>brick_conveyor</exec_depend>
  <exec_depend>brick_core</exec_depend>
  <exec_depend>brick_msgs</exec_depend>
  <exec_depend>brick_perception</exec_depend>
  <exec_depend>cv_bridge</exec_depend>
  <exec_depend>diagnostic_msgs</exec_depend>
  <exec_depend>geometry_msgs</exec_depend>
  <exec_depend>rclpy</exec_depend>
  <exec_depend>rosgraph_msgs</exec_depend>
  <exec_depend>sensor_msgs</exec_depend>
  <exec_depend>std_srvs</exec_depend>
  <exec_depend>tf2_msgs</exec_depend>
  <exec_depend>vision_msgs</exec_depend>

  <export>
    <build_type>ament_python</build_type>
  </export>
</package>
