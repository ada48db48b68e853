<?xml version="1.0"?>
<package format="3">
  <name>brick_assembly</name>
  <version>0.1.0</version>
  <description>From building instructions to a 3D model</description>
  <maintainer email="noreply@brick-sorter.invalid">Brick Sorter</maintainer>
  <license>Apache-2.0</license>

  <exec_depend>brick_core</exec_depend>
  <exec_depend>brick_perception</exec_depend>
  <exec_depend>brick_training</exec_depend>

  <export>
    <build_type>ament_python</build_type>
  </export>
</package>
