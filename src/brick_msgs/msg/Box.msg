# A rectangle of whole pixels in the source image, whose origin is its top left corner.

int32 x       # Left edge, pixels
int32 y       # Top edge, pixels
int32 width   # Pixels
int32 height  # Pixels
