from ...install.loader import Loader
from ...install.target import Target

TARGET = Target(
    "opencode",
    "opencode",
    {"OPENCODE_CONFIG_DIR": "", "XDG_CONFIG_HOME": "opencode"},
    ".config/opencode",
    ".opencode",
    "plugins/unstuck.ts",
    Loader("opencode", "export const unstuck ="),
)
