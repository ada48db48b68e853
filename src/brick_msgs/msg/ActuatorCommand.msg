# The whole wanted state of the simulated machine. One is sent every tick, so a lost one heals.

std_msgs/Header header  # From when it holds, on the conveyor's clock; the belt frame
bool enabled            # Actuators may have power
float64 belt_speed      # Metres a second along x, belt frame
float64 feeder          # Share of the feeder's full rate, from 0 to 1
uint16[] open_gates     # Indices into the line file's gates or jets; all others are shut
int16 chute             # Index into the chute's bins to turn to; -1 leaves it as it is
