"""A closed-loop simulated belt: physics and truth, the pictures made of them, and the score."""
