"""Writes trained networks as a model bundle, and reads them back."""
