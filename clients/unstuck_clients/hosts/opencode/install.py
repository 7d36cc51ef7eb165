from ...install.loader import Loader
from ...install.target import Target

# The terminal interface runs plugins in a worker, and shows no toast before it has been drawn.
_EXPORT = """\
export const unstuck = async (host) => {
  try {
    return await (await load())(host);
  } catch (error) {
    const { isMainThread } = await import("node:worker_threads");
    const warn = (message) => {
      if (isMainThread) console.error(message);
      host.client.tui.showToast({ body: { message, variant: "warning", duration: 15000 } }).catch(() => {});
    };
    return { "chat.message": async () => warnOnce(error, warn) };
  }
};
"""
TARGET = Target(
    "opencode",
    "opencode",
    {"OPENCODE_CONFIG_DIR": "", "XDG_CONFIG_HOME": "opencode"},
    ".config/opencode",
    ".opencode",
    "plugins/unstuck.ts",
    Loader("opencode", _EXPORT),
    oldest="1.18.33",
)
