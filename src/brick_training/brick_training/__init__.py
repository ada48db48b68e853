"""From LDraw CAD models to a model bundle."""
