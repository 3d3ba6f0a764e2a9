"""A pinned copy of a real host in a sandbox, pointed at the scripted model."""

import json
import os
import shlex
import socket
from pathlib import Path
from typing import NamedTuple

from mock_model import MockModel

# Host: the name it has on a user's PATH, and its program below the cache that scripts/test-hosts fills.
PROGRAMS = {
    "claude-code": ("claude", "claude/node_modules/.bin/claude"),
    "gemini": ("gemini", "gemini/node_modules/.bin/gemini"),
    "codex": ("codex", "codex/node_modules/.bin/codex"),
    "opencode": ("opencode", "opencode/node_modules/opencode-linux-{arch}/bin/opencode"),
    "kilocode": ("kilo", "kilo/node_modules/@kilocode/cli-linux-{arch}/bin/kilo"),
    "cline": ("cline", "cline/node_modules/@cline/cli-linux-{arch}/bin/cline"),
    "copilot": ("copilot", "copilot/node_modules/@github/copilot-linux-{arch}/copilot"),
}


def program(name):
    arch = "arm64" if os.uname().machine == "aarch64" else "x64"
    return Path(os.environ["PARLEY_HOSTS"]) / PROGRAMS[name][1].format(arch=arch)


class Run(NamedTuple):
    code: int
    out: str
    err: str
    requests: list  # The bodies of the agent loop's requests, as JSON text.
    side_requests: list

    def seen(self, needle):
        """The indexes of the requests that hold needle."""
        return [
            index for index, body in enumerate(self.requests) if json.dumps(needle, ensure_ascii=False)[1:-1] in body
        ]


class Host:
    """Several hosts may share one box. Each has its own model, and is on the box's PATH."""

    def __init__(self, name, box):
        assert [interface for _, interface in socket.if_nameindex()] == ["lo"], "run this through `make test-hosts`"
        self.name, self.box, self.model = name, box, MockModel()
        self.command = box.tools / PROGRAMS[name][0]
        self.command.symlink_to(program(name))
        box.env.update(SHELL=str(box.tools / "bash"), TERM="dumb", DO_NOT_TRACK="1")
        getattr(self, f"_set_up_{name.replace('-', '_')}")()

    def run(self, *args, script=(), **options):
        self.model.script, self.model.requests = list(script), []
        done = self.box.call(self.command, *args, **options)
        return Run(done.returncode, done.stdout, done.stderr, self.bodies(), self.bodies(side=True))

    def bodies(self, side=False):
        return [json.dumps(each["body"], ensure_ascii=False) for each in self.model.requests if each["side"] == side]

    def shell(self, command, **extra):
        """The step in which the model runs a shell command."""
        tool, args = {
            "claude-code": ("Bash", {"command": command}),
            "gemini": ("run_shell_command", {"command": command}),
            "codex": ("exec_command", {"cmd": command}),
            "cline": ("run_commands", {"commands": [command]}),
        }.get(self.name, ("bash", {"command": command, "description": "run"}))
        return {"tool": tool, "args": args, **extra}

    def read(self, path):
        """The step in which the model reads a file of the project."""
        if self.name == "codex":
            return self.shell(f"cat {shlex.quote(os.path.relpath(path, self.box.project))}")
        tool, args = {
            "claude-code": ("Read", {"file_path": str(path)}),
            "gemini": ("read_file", {"file_path": str(path)}),
            "cline": ("read_files", {"files": [{"path": str(path)}]}),
            "copilot": ("view", {"path": str(path)}),
        }.get(self.name, ("read", {"filePath": str(path)}))
        return {"tool": tool, "args": args}

    def _set_up_claude_code(self):
        self.box.env.update(ANTHROPIC_BASE_URL=self.model.url, ANTHROPIC_API_KEY="dummy")
        self._switch_on("DISABLE_TELEMETRY", "DISABLE_AUTOUPDATER", "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC")

    def _set_up_gemini(self):
        self.box.env.update(GOOGLE_GEMINI_BASE_URL=self.model.url, GEMINI_API_KEY="dummy")
        self.box.env.update(GEMINI_CLI_TRUST_WORKSPACE="true", GEMINI_CLI_NO_RELAUNCH="true")
        settings = {
            "security": {"auth": {"selectedType": "gemini-api-key"}},
            "privacy": {"usageStatisticsEnabled": False},
            "telemetry": {"enabled": False},
            "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
            "model": {"name": "gemini-2.5-pro"},
        }
        self.box.write("~/.gemini/settings.json", json.dumps(settings, indent=2))

    def _set_up_codex(self):
        self.box.env.update(MOCK_API_KEY="dummy")
        self.box.write(
            "~/.codex/config.toml",
            'model = "mock-model"\nmodel_provider = "mock"\ncheck_for_update_on_startup = false\n'
            "model_auto_compact_token_limit = 50000\n[analytics]\nenabled = false\n"
            f'[model_providers.mock]\nname = "mock"\nbase_url = "{self.model.url}/v1"\n'
            'env_key = "MOCK_API_KEY"\nwire_api = "responses"\n',
        )

    def _set_up_opencode(self, name="opencode", sdk="@opencode-ai/plugin"):
        features = (
            "AUTOUPDATE",
            "MODELS_FETCH",
            "LSP_DOWNLOAD",
            "DEFAULT_PLUGINS",
            "SHARE",
            "SESSION_INGEST",
            "PRESENCE",
        )
        self._switch_on(*(f"{name.upper()}_DISABLE_{feature}" for feature in features))
        self.box.env.update(npm_config_registry=f"{self.model.url}/npm/")
        provider = {
            "npm": "@ai-sdk/openai-compatible",
            "options": {"baseURL": f"{self.model.url}/v1", "apiKey": "dummy"},
            "models": {"m": {"tool_call": True, "limit": {"context": 100000, "output": 4000}}},
        }
        config = {"model": "mock/m", "small_model": "mock/m", "enabled_providers": ["mock"], "share": "disabled"}
        self.box.write(f"~/.config/{name}/{name}.json", json.dumps({**config, "provider": {"mock": provider}}))
        # Marks the host's plugin library as installed, or it would wait for npm.
        self.box.write(f"~/.config/{name}/node_modules/.keep", "")
        self.box.write(
            f"~/.config/{name}/package-lock.json", json.dumps({"packages": {"": {"dependencies": {sdk: "*"}}}})
        )

    def _set_up_kilocode(self):
        self._set_up_opencode("kilo", "@kilocode/plugin")
        self.box.env.update(KILO_TELEMETRY_LEVEL="off", KILO_NO_DAEMON="1")

    def _set_up_cline(self):
        self._switch_on("CLINE_TELEMETRY_DISABLED", "CLINE_NO_AUTO_UPDATE")
        self.box.env.update(CLINE_SESSION_BACKEND_MODE="local", CLINE_API_BASE_URL=self.model.url, E2E_TEST="true")
        self.box.env.update(CLINE_PLUGIN_IMPORT_TIMEOUT_MS="30000")  # A busy machine misses its four seconds.
        self.run("auth", "-p", "openai-compatible", "-k", "dummy", "-m", "m", "-b", f"{self.model.url}/v1")

    def _set_up_copilot(self):
        self.box.env.update(COPILOT_OFFLINE="true", COPILOT_AUTO_UPDATE="false", COPILOT_MODEL="mock")
        self.box.env.update(COPILOT_PROVIDER_BASE_URL=f"{self.model.url}/v1", COPILOT_PROVIDER_API_KEY="dummy")
        # It unpacks 235 MB into each new cache.
        unpacked = Path(os.environ["PARLEY_HOSTS"]) / "copilot/unpacked"
        unpacked.mkdir(exist_ok=True)
        self.box.path("~/.cache").mkdir(exist_ok=True)
        self.box.path("~/.cache/copilot").symlink_to(unpacked)

    def _switch_on(self, *names):
        self.box.env.update(dict.fromkeys(names, "1"))
