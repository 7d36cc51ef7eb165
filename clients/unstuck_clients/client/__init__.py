"""The Python client: it spawns the daemon, and fails open."""

from .faces import AsyncClient, Client

__all__ = ["AsyncClient", "Client"]
