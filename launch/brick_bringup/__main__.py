"""`python -m brick_bringup sim parts:=20` is `ros2 launch brick_bringup sim.launch.py parts:=20`."""

import sys

from brick_bringup.launcher import launch
from brick_core.terminal import run

run(lambda: sys.exit(launch(sys.argv[1:])))
