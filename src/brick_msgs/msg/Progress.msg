# In lock-step, a node's word that it has dealt with a step.

string node                    # Its place in the chain: "source", "motion", "detector" or "conveyor"
uint64 step                    # Counts from 1
builtin_interfaces/Time stamp  # The step's simulated time
bool drained                   # The source has no more frames
bool settled                   # The run may end: no part is still owed a sort event, or the source gives up waiting
string[] topics                # Topics on which this node, and those before it, have sent
uint64[] sent                  # Messages sent so far on each of those topics
