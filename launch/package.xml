<?xml version="1.0"?>
<package format="3">
  <name>brick_bringup</name>
  <version>0.1.0</version>
  <description>Launch files, line files, DDS profiles and the RViz layout</description>
  <maintainer email="noreply@brick-sorter.invalid">Brick Sorter</maintainer>
  <license>Apache-2.0</license>

  <exec_depend>ament_index_python</exec_depend>
  <exec_depend>brick_conveyor</exec_depend>
  <exec_depend>brick_perception</exec_depend>
  <exec_depend>brick_sorter</exec_depend>
  <exec_depend>launch</exec_depend>
  <exec_depend>launch_ros</exec_depend>
  <exec_depend>ros2launch</exec_depend>

  <export>
    <build_type>ament_python</build_type>
  </export>
</package>
