# One physical part. Its part and category are the best guess even when `unknown` is true.

std_msgs/Header header          # Stamp of capture of the view that gave box, mask, pose and grasp; the belt frame
uint64 id                       # Never 0 and never reused, even by a respawned node
uint64 track_id                 # Track.id; 0 in scene mode
string part                     # LDraw part number, or a taught label
string name                     # The part's name in the catalogue
string category                 # The part's category in the catalogue
string colour                   # The colour's name
float64 score                   # Probability that `part` is right, from 0 to 1
float64 category_score          # Probability that `category` is right, from 0 to 1
float64 colour_score            # Probability that `colour` is right, from 0 to 1
bool unknown                    # It looks like nothing in the catalogue
Candidate[] candidates          # Likeliest first
Box box                         # Pixels in the source image
sensor_msgs/Image mask          # mono8, the size of `box`, 255 on the part; empty if there is none
bool cut_off                    # Never seen whole, so it has no size
bool has_pose                   # False with no calibration
geometry_msgs/Pose pose         # Middle of the outline on the belt, x along its long side; metres, belt frame
bool has_size                   # False with no calibration, or when cut off
geometry_msgs/Vector3 size      # Length, width and height along the axes of `pose`, metres
bool has_velocity               # False with no calibration, and in scene mode
geometry_msgs/Vector3 velocity  # Metres a second, belt frame
bool has_grasp                  # False with no calibration, or no mask
Grasp grasp                     # At the header's stamp, belt frame
