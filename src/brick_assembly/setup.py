"""For colcon, which reads setup.cfg. pip uses the pyproject.toml at the root."""

from setuptools import setup

setup()
