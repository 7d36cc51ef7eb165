"""Clients of the unstuck daemon. Only the names in `__all__` are public."""

# Every hook passes through here, so nothing is imported until it is asked for, not even `typing`.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from .client import AsyncClient, Client

__all__ = ["AsyncClient", "Client"]

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from . import client

        return getattr(client, name)
