"""Trains the `fast` preset on rendered views."""
