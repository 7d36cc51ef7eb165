from ...install.loader import Loader
from ...install.target import Target

_EXPORT = """\
export default async (pi) => {
  try {
    await (await load())(pi);
  } catch (error) {
    pi.on("session_start", (_event, { hasUI, ui }) =>
      warnOnce(error, (message) => (hasUI ? ui.notify(message, "warning") : console.error(message))),
    );
  }
};
"""
_LOADER = Loader("pi", _EXPORT)
TARGET = Target(
    "Pi",
    "pi",
    {"PI_CODING_AGENT_DIR": ""},
    ".pi/agent",
    ".pi",
    "extensions/unstuck.ts",
    _LOADER,
    oldest="0.87.0",
)
