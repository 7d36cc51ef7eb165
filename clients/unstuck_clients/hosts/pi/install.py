from ...install.loader import Loader
from ...install.target import Target

_LOADER = Loader("pi", "export default")
TARGET = Target("Pi", "pi", {"PI_CODING_AGENT_DIR": ""}, ".pi/agent", ".pi", "extensions/unstuck.ts", _LOADER)
