"""Scores detections against annotations, as the Brickognize paper does."""
