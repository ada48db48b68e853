# Sent from a node's working loop, so that a hung node falls silent. Only its time of arrival counts.

string source  # "motion" or "detector"
