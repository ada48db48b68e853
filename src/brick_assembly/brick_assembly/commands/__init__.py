"""One module for each `brick-assembly` command."""
