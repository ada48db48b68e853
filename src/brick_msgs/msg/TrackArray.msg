# Everything in view in one frame, named or not. Sent for every frame.

std_msgs/Header header  # Stamp of capture; the belt frame
Track[] tracks          # In no particular order
bool restarted          # Time jumped back or the frame size changed: all earlier tracks are void
