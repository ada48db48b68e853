"""Which nodes run with which parameters, and two ways to start them."""
