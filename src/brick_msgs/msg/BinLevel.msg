# How full a bin is.

string name      # As in the line file
uint32 count     # Parts since it was last emptied
uint32 capacity  # Parts; 0 for no limit
