"""The simulated belt, the bag player, the bridge to standard messages, and an example arm."""
