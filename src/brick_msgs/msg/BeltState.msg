# What the line is doing.

string IDLE="idle"
string WAITING="waiting"
string RUNNING="running"
string PAUSED="paused"
string STOPPED="stopped"

std_msgs/Header header  # On the conveyor's clock; the belt frame
string state            # One of the above. WAITING runs once perception is ready; STOPPED latches until `reset`
string detail           # Why the line is not running, in plain words
float64 speed           # Measured; metres a second along x, belt frame
float64 set_speed       # Asked for; metres a second along x, belt frame
float64 travel          # Metres of belt that have passed since the conveyor started
float64 feeder          # Share of the feeder's full rate, from 0 to 1
uint32 backlog          # Tracks past the decision line that still lack an answer
BinLevel[] bins         # Every bin of the line file
