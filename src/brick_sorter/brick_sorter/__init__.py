"""The line as a whole: the `brick` command, the simulated belt and scoring."""
