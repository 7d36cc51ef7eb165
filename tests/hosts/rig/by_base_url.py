"""Agents that only the proxy can guard, each set up as docs/proxy.md says."""

from pathlib import Path

from tests.hosts.rig.launchers import KEY
from tests.hosts.rig.sandbox import Host


class Qwen(Host):
    name = program_name = "qwen"

    def configure(self):
        self.env |= {
            "OPENAI_BASE_URL": f"{self.model.url}/v1",
            "OPENAI_API_KEY": KEY,
            "OPENAI_MODEL": "scripted",
        }
        settings = {
            "general": {"enableAutoUpdate": False},
            "memory": {"enableManagedAutoMemory": False},
            "privacy": {"usageStatisticsEnabled": False},
            "security": {"auth": {"selectedType": "openai"}},
            "telemetry": {"enabled": False},
            "tools": {"useRipgrep": False},
        }
        self.write(".qwen/settings.json", settings)

    def argv(self, prompt, *flags, stream=False):
        return [self.program, "--yolo", *flags, "-p", prompt]


class Aider(Host):
    name = program_name = "aider"
    programs_folder = "bin"

    def configure(self):
        self.env |= {"OPENAI_BASE_URL": f"{self.model.url}/v1", "OPENAI_API_KEY": KEY}
        self.env["LITELLM_LOCAL_MODEL_COST_MAP"] = "True"

    def argv(self, prompt, *flags, stream=False):
        off = ("git", "analytics", "check-update", "show-model-warnings", "show-release-notes", "pretty")
        quiet = ["--yes-always", *(f"--no-{each}" for each in off)]
        return [self.program, "--model", "openai/scripted", *quiet, *flags, "--message", prompt]


class Framework(Host):
    name, program_name, programs_folder = "frameworks", "python", "bin"
    script: str

    def configure(self):
        self.env |= {"OPENAI_BASE_URL": f"{self.model.url}/v1", "OPENAI_API_KEY": KEY}
        self.env["OPENAI_AGENTS_DISABLE_TRACING"] = "1"

    def argv(self, prompt, *flags, stream=False):
        return [self.program, str(Path(__file__).parent.parent / "frameworks" / self.script), prompt]


class LangGraph(Framework):
    script = "with_langgraph.py"


class OpenAIAgents(Framework):
    script = "with_openai_agents.py"


class PydanticAI(Framework):
    script = "with_pydantic_ai.py"
