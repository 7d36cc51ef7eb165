"""Sorts providers' errors into those that pass and those that do not."""

from unstuck_protocol import Classification, ErrorClass, Settings

_BY_STATUS: dict[int | None, ErrorClass] = {400: "request", 401: "auth", 402: "billing", 403: "auth"}


def classify(message: str, status: int | None, settings: Settings) -> Classification:
    error_class = _BY_STATUS.get(status, "transient")
    return Classification(error_class, error_class == "transient", None)


def reset_at(message: str, now: float) -> float | None:
    return None
