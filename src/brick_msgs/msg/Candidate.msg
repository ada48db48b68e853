# One thing that a part may be.

string part    # LDraw part number, or a taught label
float64 score  # Probability, from 0 to 1
