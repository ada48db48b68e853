"""From frames to named parts: sources, motion, inference and fusion."""
