"""What all nodes share: lifecycle, parameters, topics, messages and lock-step."""
