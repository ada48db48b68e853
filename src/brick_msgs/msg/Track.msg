# One object in view: a part, several that touch, or no part at all.

uint64 id                       # Never reused, even by a respawned node
Box box                         # Pixels in the source image
bool has_extent                 # False on a line with no calibration
Extent extent                   # Metres, belt frame
bool has_velocity               # False with no calibration, and until it has been seen to move
geometry_msgs/Vector3 velocity  # Metres a second, belt frame
bool confirmed                  # It has moved steadily for long enough to count, and will get one answer
bool cut_off                    # It touches the picture's edge, so it may be larger than its extent
