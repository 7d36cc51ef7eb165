"""The folder that holds the user's socket, and that nobody else may reach."""

# ruff: noqa: PTH103, PTH112, PTH114, PTH115, PTH116, PTH117, PTH118, PTH211
import os
import stat
from contextlib import suppress

from ...formats.content import digest_of

SOCKET = "daemon.sock"
# These place the user's settings and the journal, which a daemon takes from its own environment.
_FOLDER_VARIABLES = ("HOME", "XDG_CONFIG_HOME", "XDG_STATE_HOME")
_FIRST_FOLDERS = "daemon.folders"


class Fault(Exception):
    """Why a hook has no verdict, in words for the person."""


def folder() -> str:
    runtime = os.environ.get("XDG_RUNTIME_DIR", "")
    # After `su` the variable still names the other user's folder.
    if os.path.isabs(runtime) and os.access(runtime, os.W_OK) and os.stat(runtime).st_uid == os.getuid():
        return os.path.join(runtime, "unstuck")
    temporary = os.environ.get("TMPDIR", "")
    usable = os.path.isabs(temporary) and os.path.isdir(temporary)
    return os.path.join(temporary if usable else "/tmp", f"unstuck-{os.getuid()}")


def own_socket() -> str:
    """Sessions with other settings folders get another daemon. The first to ask keeps the plain name."""
    digest = digest_of([os.environ.get(name) or None for name in _FOLDER_VARIABLES])
    with suppress(FileExistsError):
        os.symlink(digest, _FIRST_FOLDERS)
    return SOCKET if os.readlink(_FIRST_FOLDERS) == digest else f"daemon-{digest}.sock"


def enter_folder() -> None:
    """Makes it the working folder, so the socket's name is short enough however deep the folder lies."""
    path = folder()
    try:
        if not os.path.lexists(path):
            os.makedirs(path, 0o700, exist_ok=True)
        handle = os.open(path, os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW)
    except OSError as error:
        cause = "it is a link" if os.path.islink(path) else error.strerror
        raise Fault(f"{path} cannot be used ({cause})") from None
    try:
        found = os.fstat(handle)
        if found.st_uid != os.getuid():
            raise Fault(f"{path} belongs to another user; point XDG_RUNTIME_DIR at a folder of your own")
        if stat.S_IMODE(found.st_mode) & 0o077:
            raise Fault(f"{path} is open to other users; remove it")
        os.fchdir(handle)
    finally:
        os.close(handle)
