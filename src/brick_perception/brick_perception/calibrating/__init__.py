"""Finds a camera's calibration from a printed board, or from one known part riding past."""
