# The end of one part's ride. Every part that entered gets exactly one.

std_msgs/Header header  # When it left the belt, on the conveyor's clock; the belt frame
uint64 track_id         # Track.id
uint64 detection_id     # Detection.id; 0 for a part that was never named
string bin              # A bin of the line file, or "reject"
string reason           # "sorted", or why not: a value of brick_core.sorting.Reason, such as "too_close"
string part             # Detection.part; empty if it was never named
string name             # Detection.name
string category         # Detection.category
string colour           # Detection.colour
float64 score           # Detection.score, from 0 to 1
bool unknown            # Detection.unknown; true if it was never named
