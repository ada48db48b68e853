"""The conveyor node."""
