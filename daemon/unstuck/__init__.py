"""Notice when an agent is stuck. Only the names in `__all__` are public."""
