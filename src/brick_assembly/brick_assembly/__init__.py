"""From building instructions to a 3D model."""
