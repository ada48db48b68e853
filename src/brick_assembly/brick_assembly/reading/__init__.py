"""From pictures to bricks."""
