# The detector's one answer for a track or, in scene mode, for a frame.

std_msgs/Header header  # Stamp of capture; the belt frame
uint64 track_id         # Track.id; 0 in scene mode
Detection[] detections  # None for a hand or a glare, several for parts that touch
