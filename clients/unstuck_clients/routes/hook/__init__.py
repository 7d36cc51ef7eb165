"""Guards a host through its hooks.

A hook runs once per tool call, so these modules import only what the standard library loads quickly:
no pathlib, typing or dataclasses, and nothing of the daemon or the protocol.
"""
