"""The one exception for input that unstuck turns down."""


class InvalidInput(ValueError):
    """A setting, command or checkpoint was refused, and nothing changed. The message names the cause."""
