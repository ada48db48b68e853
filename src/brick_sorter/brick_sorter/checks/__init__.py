"""The tests that `brick check` makes of a line before it runs."""
