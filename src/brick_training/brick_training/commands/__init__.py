"""One module for each `brick-train` command. Heavy imports stay inside the functions."""
