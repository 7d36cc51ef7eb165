from tests.clients.hooks.conftest import machine

__all__ = ["machine"]
