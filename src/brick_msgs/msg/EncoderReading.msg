# How far the simulated belt has moved.

std_msgs/Header header  # When it was read, on the conveyor's clock; the belt frame
float64 travel          # Metres along x, belt frame, from any fixed origin
