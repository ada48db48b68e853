"""Finds parts in a picture, names them and measures them."""
