"""Each host's settings and command line for a headless run against the scripted model."""

from tests.hosts.rig.sandbox import TOOLS, Host

KEY = "dummy"


class Pi(Host):
    name = program_name = "pi"
    transcript_glob = ".pi/agent/sessions/*/*.jsonl"

    def configure(self, api="openai-completions"):
        self.env |= {"PI_OFFLINE": "1", "PI_TELEMETRY": "0"}
        provider = {
            "baseUrl": self.model.url if api == "anthropic-messages" else f"{self.model.url}/v1",
            "api": api,
            "apiKey": KEY,
            "models": [{"id": "scripted", "reasoning": True}],
        }
        self.write(".pi/agent/models.json", {"providers": {"mock": provider}})
        self.write(".pi/agent/settings.json", {"defaultProvider": "mock", "defaultModel": "scripted"})

    def argv(self, prompt, *flags, stream=False):
        return [self.program, *(["--mode", "json"] if stream else []), *flags, "-p", prompt]


class ClaudeCode(Host):
    name = "claude-code"
    program_name = "claude"
    transcript_glob = ".claude/projects/**/*.jsonl"
    terminal = ["--permission-mode", "default"], "for shortcuts"

    def configure(self):
        self.env |= {
            "ANTHROPIC_BASE_URL": self.model.url,
            "ANTHROPIC_API_KEY": KEY,
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            "DISABLE_AUTOUPDATER": "1",
            "DISABLE_TELEMETRY": "1",
        }
        permissions = {"defaultMode": "default", "allow": ["Bash", "Read", "Edit", "Write"]}
        self.write(".claude/settings.json", {"permissions": permissions})
        # The answers to what its terminal interface asks at the first start.
        answers = {
            "hasCompletedOnboarding": True,
            "hasSeenAutoDefaultNudge": True,
            "customApiKeyResponses": {"approved": [KEY]},
            "projects": {str(self.cwd): {"hasTrustDialogAccepted": True}},
        }
        self.write(".claude.json", answers)

    def argv(self, prompt, *flags, stream=False):
        output = ["--output-format", "stream-json", "--verbose"] if stream else []
        return [self.program, "-p", prompt, *output, *flags]


CODEX_CONFIG = """\
model = "gpt-5.5"
model_provider = "mock"
approval_policy = "never"
sandbox_mode = "danger-full-access"
allow_login_shell = false
check_for_update_on_startup = false
web_search = "disabled"

[analytics]
enabled = false

[features]
plugins = false

[model_providers.mock]
name = "mock"
base_url = "{url}/v1"
wire_api = "responses"
env_key = "MOCK_API_KEY"

[projects."{cwd}"]
trust_level = "trusted"
"""


class Codex(Host):
    name = program_name = "codex"
    transcript_glob = ".codex/sessions/**/rollout-*"
    terminal = ["-m", "scripted"], "scripted default"

    def configure(self):
        self.env["MOCK_API_KEY"] = KEY
        self.write(".codex/config.toml", CODEX_CONFIG.format(url=self.model.url, cwd=self.cwd))

    def argv(self, prompt, *flags, stream=False):
        return [
            self.program,
            "exec",
            "--skip-git-repo-check",
            *(["--json"] if stream else []),
            *flags,
            prompt,
        ]


GEMINI_POLICY = """\
[[rule]]
toolName = ["run_shell_command", "write_file", "replace"]
decision = "allow"
priority = 100
allowRedirection = true
"""


class Gemini(Host):
    name = program_name = "gemini"
    transcript_glob = ".gemini/tmp/*/chats/**/*.json*"
    terminal = [], "Type your message"

    def configure(self):
        self.env |= {"GOOGLE_GEMINI_BASE_URL": self.model.url, "GEMINI_API_KEY": KEY}
        settings = {
            "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
            # A named model, so that no request goes to the router.
            "model": {"name": "gemini-2.5-pro"},
            "privacy": {"usageStatisticsEnabled": False},
            "security": {"auth": {"selectedType": "gemini-api-key"}},
            "telemetry": {"enabled": False},
            # On a busy machine its pseudo-terminal loses output.
            "tools": {"useRipgrep": False, "shell": {"enableInteractiveShell": False}},
        }
        self.write(".gemini/settings.json", settings)
        self.write(".gemini/policies/allow.toml", GEMINI_POLICY)
        self.write(".gemini/trustedFolders.json", {str(self.cwd): "TRUST_FOLDER"})

    def argv(self, prompt, *flags, stream=False):
        return [self.program, *(["--output-format", "stream-json"] if stream else []), *flags, "-p", prompt]


class Opencode(Host):
    name = program_name = "opencode"
    transcript_glob = ".local/share/opencode/opencode.db*"

    def configure(self, sdk="@ai-sdk/openai-compatible"):
        for feature in ("AUTOUPDATE", "MODELS_FETCH", "LSP_DOWNLOAD", "DEFAULT_PLUGINS"):
            self.env[f"OPENCODE_DISABLE_{feature}"] = "1"
        provider = {
            "npm": sdk,
            "options": {"baseURL": f"{self.model.url}/v1", "apiKey": KEY},
            "models": {"scripted": {"reasoning": True, "tool_call": True}},
        }
        settings = {
            "model": "mock/scripted",
            "provider": {"mock": provider},
            "enabled_providers": ["mock"],
            "permission": {"bash": "allow", "edit": "allow"},
            "share": "disabled",
        }
        self.write(".config/opencode/opencode.json", settings)
        self.skip_plugin_download(self.home / ".config/opencode")

    def skip_plugin_download(self, folder):
        """opencode fetches its plugin types into each settings folder, unless they seem to be there."""
        (folder / "node_modules").mkdir(parents=True, exist_ok=True)
        lock = {"packages": {"": {"dependencies": {"@opencode-ai/plugin": "*"}}}}
        self.write(folder / "package-lock.json", lock)

    def argv(self, prompt, *flags, stream=False):
        return [self.program, "run", *(["--format", "json", "--thinking"] if stream else []), *flags, prompt]


class Copilot(Host):
    name = program_name = "copilot"
    transcript_glob = ".copilot/session-state/*/events.jsonl"
    terminal = ["--allow-all"], "? help"

    def configure(self):
        self.env |= {
            "COPILOT_OFFLINE": "true",
            "COPILOT_AUTO_UPDATE": "false",
            "COPILOT_PROVIDER_BASE_URL": f"{self.model.url}/v1",
            "COPILOT_PROVIDER_API_KEY": KEY,
            "COPILOT_MODEL": "scripted",
            "COPILOT_ALLOW_ALL": "true",
            # It unpacks 235 MB of itself at its first start.
            "COPILOT_CACHE_HOME": str(TOOLS / self.pin / "cache"),
        }

    def argv(self, prompt, *flags, stream=False):
        return [self.program, *(["--output-format", "json"] if stream else []), *flags, "-p", prompt]


HOSTS = {host.name: host for host in (Pi, ClaudeCode, Codex, Gemini, Opencode, Copilot)}
