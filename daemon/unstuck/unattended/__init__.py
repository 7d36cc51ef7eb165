"""What keeps healthy work moving: retries, error classes, rounds and checkpoints."""
