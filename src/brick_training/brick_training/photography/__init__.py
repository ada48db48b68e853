"""Turns stored layers into pictures, with new colours, light, floor and camera at every use."""
