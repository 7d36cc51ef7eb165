"""Where the TypeScript adapters are. Installed loaders ask with `unstuck adapter HOST`, which has to stay."""

import json
from pathlib import Path


def adapters_folder() -> Path:
    package = Path(__file__).resolve().parent
    # A wheel carries the adapters inside the package; a checkout has them beside it.
    return package / "adapters" if (package / "adapters").is_dir() else package.parent


def print_adapter(host: str) -> int:
    # As JSON, which is ASCII whatever the path and the locale.
    print(json.dumps((adapters_folder() / host / "index.ts").as_posix()))
    return 0
