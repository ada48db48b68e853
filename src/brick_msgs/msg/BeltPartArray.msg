# Every part from the camera to its bin: what an arm follows beyond the view.

std_msgs/Header header  # When the parts were there, on the conveyor's clock; the belt frame
float64 speed           # Metres a second along x, belt frame
BeltPart[] parts        # In no particular order
