"""How likely a hop is to be true, and a path to be sound."""
