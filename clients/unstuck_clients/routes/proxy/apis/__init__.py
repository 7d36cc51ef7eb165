"""What the proxy must know of each model API to edit a request and to join two responses into one."""

from .api import Api
from .chat import Chat
from .messages import Messages
from .responses import Responses

__all__ = ["Api", "api_at"]


def api_at(path: str) -> type[Api] | None:
    path = path.rstrip("/")
    return next((api for api in (Chat, Messages, Responses) if path.endswith(api.path_ending)), None)
