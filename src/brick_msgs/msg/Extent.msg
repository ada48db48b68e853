# The stretch of belt that something covers.
# Belt frame: x along the belt's travel, y to its left, z up, origin on the belt under the picture's middle.

float64 x_min  # Tail, metres
float64 x_max  # Nose, metres
float64 y_min  # Right side, metres
float64 y_max  # Left side, metres
