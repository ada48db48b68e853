# A chosen view of a track, with some belt around it.

std_msgs/Header header          # Stamp of capture; the belt frame
uint64 track_id                 # Track.id
sensor_msgs/Image image         # The pixels, bgr8
int32 origin_x                  # Column of the image's top left pixel in the source image
int32 origin_y                  # Row of the image's top left pixel in the source image
Box box                         # The track, pixels in the source image
float64 quality                 # From 0 to 1; sharp, whole and steady views score highest
bool last                       # No further crop of this track will come
bool cut_off                    # The track touches the picture's edge
float64[<=9] to_belt            # Row-major homography from source pixels to belt-frame metres; empty with no calibration
float64 camera_height           # Metres from lens to belt; 0 if not known
bool has_velocity               # False with no calibration
geometry_msgs/Vector3 velocity  # Metres a second, belt frame
