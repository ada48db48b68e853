"""What the other packages share: the line file, calibration, catalogue and data types."""
