# Something between the camera and its bin, where it is at the array's stamp.

uint64 track_id      # Track.id
uint64 detection_id  # Detection.id, which claim_part takes; 0 until it is named
float64 x            # Middle of its outline along the belt; metres, belt frame
float64 y            # Middle of its outline across the belt; metres, belt frame
float64 yaw          # Direction of its long side; radians about z, belt frame
Extent extent        # Of its whole track; metres, belt frame
string part          # Detection.part; empty until it is named
string category      # Detection.category; empty until it is named
string colour        # Detection.colour; empty until it is named
string bin           # Where it is headed
string claimed_by    # Whoever has reserved it; empty if nobody has
bool has_grasp       # False until it is named, and for a part with no mask
Grasp grasp          # Where to grip it now; belt frame
