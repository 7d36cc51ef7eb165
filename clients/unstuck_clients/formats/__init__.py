"""The model APIs' messages and deltas, and other formats that belong to no host."""
