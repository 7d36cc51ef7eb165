"""Clients of the unstuck daemon. Only the names in `__all__` are public."""
