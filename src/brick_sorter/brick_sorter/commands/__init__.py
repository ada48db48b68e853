"""One module for each subcommand of `brick`. Heavy imports stay inside the functions, for a quick start."""
