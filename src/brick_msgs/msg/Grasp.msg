# Where a two-finger gripper closes on a part, coming from above.

geometry_msgs/Point point  # Midway between the fingers; metres, belt frame
float64 yaw                # The direction in which the fingers travel; radians about z, belt frame
float64 opening            # Distance between the fingers before they close, metres
