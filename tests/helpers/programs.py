"""Run real assistant programs against a scripted model, and return what they sent to it. Linux only.

    python tests/helpers/programs.py install    the pinned programs, through npm, into ASSISTANT_PROGRAMS or the cache

A program is always the pinned copy, by its full path. It gets an empty environment, a home folder of its own and a
network namespace with nothing but loopback. Its model's address and its proxy are both the stand-in below, which
refuses anything but a call to a model; if something else arrives, the run fails and names it.
"""

import json
import os
import platform
import re
import shutil
import socket
import struct
import subprocess
import sys
import sysconfig
import threading
from collections.abc import Callable
from functools import cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import NamedTuple

# Resolved at import, since each test replaces HOME.
INSTALLED = Path(os.environ.get("ASSISTANT_PROGRAMS") or Path.home() / ".cache" / "assistant-programs").absolute()
SCRIPTS = Path(sysconfig.get_path("scripts"))
PORT = 8911  # each run has its own namespace, so runs never compete for it
MODEL = f"http://127.0.0.1:{PORT}"
SECONDS = 120
ANSWER = "The scripted model is done."

VARIABLES = {
    "LANG": "C.UTF-8",
    "TERM": "dumb",
    "DO_NOT_TRACK": "1",
    "HTTPS_PROXY": MODEL,
    "NO_PROXY": "127.0.0.1,localhost",
    "METADATA_SERVER_DETECTION": "none",
    "AWS_EC2_METADATA_DISABLED": "true",
    "GEMINI_API_KEY": "not-a-key",
    "GOOGLE_GEMINI_BASE_URL": MODEL,
    "GEMINI_CLI_TRUST_WORKSPACE": "true",
    "COPILOT_OFFLINE": "true",
    "COPILOT_AUTO_UPDATE": "false",
    "COPILOT_PROVIDER_BASE_URL": f"{MODEL}/v1",
    "COPILOT_MODEL": "scripted",
    "ANTHROPIC_API_KEY": "not-a-key",
    "ANTHROPIC_BASE_URL": MODEL,
    "ENABLE_TOOL_SEARCH": "true",
    "DISABLE_TELEMETRY": "1",
    "DISABLE_AUTOUPDATER": "1",
    "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
    "CLAUDE_CODE_DISABLE_OFFICIAL_MARKETPLACE_AUTOINSTALL": "1",
}

# The programs' settings, which turn off telemetry, updates and downloads

CLAUDE_SETTINGS = {"permissions": {"allow": ["Bash", "Write", "mcp__mini-tars", "mcp__plugin_mini-tars_mini-tars"]}}
GEMINI_SETTINGS = {
    "privacy": {"usageStatisticsEnabled": False},
    "telemetry": {"enabled": False},
    "tools": {"useRipgrep": False},
    "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
    "security": {"auth": {"selectedType": "gemini-api-key"}},
    "model": {"name": "gemini-2.5-pro"},
}
CODEX_FEATURES_OFF = """plugins apps remote_plugin plugin_sharing daemon_auto_start daemon_updates in_app_updates
api_key_model_discovery model_catalog_lookup bedrock_setup_wizard gcp_setup_wizard gateway_setup_wizard tool_suggest
skill_mcp_dependency_install pets workspace_dependencies enable_request_compression unbounded_connection_retries
system_proxy_fallback browser_use computer_use image_generation""".split()
CODEX_SETTINGS = f"""\
model = "gpt-6.2-sol"
model_provider = "scripted"
check_for_update_on_startup = false
chatgpt_base_url = "{MODEL}/"
web_search = "disabled"

[analytics]
enabled = false

[feedback]
enabled = false

[otel]
exporter = "none"
trace_exporter = "none"
metrics_exporter = "none"

[model_providers.scripted]
name = "scripted"
base_url = "{MODEL}/v1"
wire_api = "responses"

[features]
""" + "".join(f"{feature} = false\n" for feature in CODEX_FEATURES_OFF)


# What the model does


class Step(NamedTuple):
    """One call by the model: to a tool of mini-tars, or to one of the program's own."""

    tool: str
    arguments: dict
    is_ours: bool = False


def our_tool(tool, /, **arguments):
    return Step(tool, arguments, is_ours=True)


def own_tool(tool, /, **arguments):
    return Step(tool, arguments)


class Request:
    """What a program sent to the model in one call: its `body`, and all the strings in that as one `text`."""

    def __init__(self, body):
        self.body = body
        self.text = "\n".join(part for part in _parts(body) if isinstance(part, str))

    @property
    def tools(self):
        """The names of the arguments of each tool that the model can call at once, by the tool's whole name."""
        return dict(_tools_in(self.body)) | dict(_tools_declared_in(self.text))

    @property
    def our_tools(self):
        """Those of `tools` that are of mini-tars, by their plain names."""
        parts = {name: name.replace("mini_tars", "mini-tars").rpartition("mini-tars") for name in self.tools}
        return {plain.lstrip("_-."): self.tools[name] for name, (_, ours, plain) in parts.items() if ours}


def _children(value):
    return value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()


def _parts(value):
    yield value
    for child in _children(value):
        yield from _parts(child)


def _tools_in(value, prefix=""):
    if isinstance(value, dict) and "name" in value:
        schema = value.get("input_schema") or value.get("parametersJsonSchema") or value.get("parameters")
        if schema and not value.get("defer_loading"):
            yield prefix + value["name"], set(schema.get("properties", ()))
        if value.get("type") == "namespace":
            prefix = f"{value['name']}."
    for child in _children(value):
        yield from _tools_in(child, prefix)


def _tools_declared_in(text):
    """Yield the tools that are declared in TypeScript, as Codex does in the description of its one tool for code."""
    for name, arguments in re.findall(r"(?s)declare const tools: \{ (\w+)\(args: \{(.*?)\}\): Promise", text):
        yield name, set(re.findall(r"(?m)^  (\w+)\??: ", arguments))


# Each maker's stream of events, for a step or, after the last one, for the answer


def claude_events(step, body, number):
    block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": ANSWER}
    if step:
        ours = (tool["name"] for tool in body["tools"] if tool["name"].endswith(f"mini-tars__{step.tool}"))
        name = next(ours, step.tool) if step.is_ours else step.tool  # a plugin's tools have a longer prefix
        block = {"type": "tool_use", "id": f"toolu_{number}", "name": name, "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(step.arguments)}
    usage = {"input_tokens": 1, "output_tokens": 1}
    message = {"id": f"msg_{number}", "type": "message", "role": "assistant", "model": body["model"], "content": []}
    return [
        {"type": "message_start", "message": {**message, "usage": usage}},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": {"stop_reason": "tool_use" if step else "end_turn"}, "usage": usage},
        {"type": "message_stop"},
    ]


def codex_events(step, body, number):
    item = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": ANSWER}]}
    if step:
        item = {"type": "function_call", "call_id": f"c{number}", "name": step.tool}
        namespace, _, item["name"] = f"mcp__mini_tars.{step.tool}".rpartition(".")
        namespace = namespace if step.is_ours else step.tool.rpartition(".")[0]
        item |= {"arguments": json.dumps(step.arguments)} | ({"namespace": namespace} if namespace else {})
    if step and step.tool == "apply_patch":
        item = {"type": "custom_tool_call", "call_id": f"c{number}", "name": step.tool, **step.arguments}
    response = {"id": f"r{number}", "usage": {"input_tokens": 1, "output_tokens": 1, "total_tokens": 2}}
    return [{"type": "response.output_item.done", "item": item}, {"type": "response.completed", "response": response}]


def gemini_events(step, body, number):
    part = {"text": ANSWER}
    if step:
        part = {"functionCall": {"name": "mcp_mini-tars_" * step.is_ours + step.tool, "args": step.arguments}}
    return [{"candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}]}]


def copilot_events(step, body, number):
    delta = {"content": ANSWER}
    if step:
        function = {"name": "mini-tars-" * step.is_ours + step.tool, "arguments": json.dumps(step.arguments)}
        delta = {"tool_calls": [{"index": 0, "id": f"c{number}", "type": "function", "function": function}]}
    choice = {"index": 0, "delta": {"role": "assistant", **delta}, "finish_reason": "tool_calls" if step else "stop"}
    return [
        {"id": f"r{number}", "object": "chat.completion.chunk", "created": 1, "model": "scripted", "choices": [choice]}
    ]


EVENTS = {
    "/messages?": claude_events,
    "/responses": codex_events,
    ":streamGenerateContent": gemini_events,
    "/chat/completions": copilot_events,
}


# The programs


class Program(NamedTuple):
    """An assistant program: its pinned copy, how to give it a prompt, and the steps that use its own tools."""

    name: str
    client: str  # what `mini-tars setup` calls it
    package: str
    version: str
    file: str  # under node_modules
    before_prompt: list[str]
    settings_file: str  # under the home folder
    settings: str
    shell: Callable[[str], Step]
    write: Callable[[Path, str], Step]  # a new file, with one line
    read: Callable[[Path], Step] | None = None

    @property
    def path(self):
        return INSTALLED / "node_modules" / self.file

    @property
    def is_installed(self):
        manifest = INSTALLED / "node_modules" / self.package / "package.json"
        return self.path.exists() and json.loads(manifest.read_bytes())["version"] == self.version


CLAUDE = Program(
    name="claude",
    client="claude-code",
    package="@anthropic-ai/claude-code",
    version="2.1.328",
    file="@anthropic-ai/claude-code-linux-x64/claude",
    before_prompt=["-p"],
    settings_file=".claude/settings.json",
    settings=json.dumps(CLAUDE_SETTINGS, indent=2),
    shell=lambda command: own_tool("Bash", command=command),
    write=lambda path, line: own_tool("Write", file_path=str(path), content=f"{line}\n"),
    read=lambda path: own_tool("Read", file_path=str(path)),
)
CODEX = Program(
    name="codex",
    client="codex",
    package="@openai/codex",
    version="0.177.3",
    file=".bin/codex",
    before_prompt=["exec", "--dangerously-bypass-hook-trust", "--sandbox", "workspace-write"],
    settings_file=".codex/config.toml",
    settings=CODEX_SETTINGS,
    shell=lambda command: own_tool("exec_command", cmd=command),
    write=lambda path, line: own_tool(
        "apply_patch", input=f"*** Begin Patch\n*** Add File: {path}\n+{line}\n*** End Patch\n"
    ),
)
GEMINI = Program(
    name="gemini",
    client="gemini",
    package="@google/gemini-cli",
    version="0.61.0",
    file=".bin/gemini",
    before_prompt=["--yolo", "-p"],
    settings_file=".gemini/settings.json",
    settings=json.dumps(GEMINI_SETTINGS, indent=2),
    shell=lambda command: own_tool("run_shell_command", command=command),
    write=lambda path, line: own_tool("write_file", file_path=str(path), content=f"{line}\n"),
    read=lambda path: own_tool("read_file", file_path=str(path)),
)
COPILOT = Program(
    name="copilot",
    client="copilot",
    package="@github/copilot",
    version="1.0.102",
    file=".bin/copilot",
    before_prompt=["--allow-all-tools", "-p"],
    settings_file=".copilot/config.json",
    settings="{}",
    shell=lambda command: own_tool("bash", command=command, description="run"),
    write=lambda path, line: own_tool("create", path=str(path), file_text=f"{line}\n"),
    read=lambda path: own_tool("view", path=str(path)),
)
PROGRAMS = [CLAUDE, CODEX, GEMINI, COPILOT]


class Home:
    """A new home folder with the settings of these programs, and the ways to run things in it, always isolated."""

    def __init__(self, folder, programs):
        self.folder, self.programs, self._links = folder / "user", programs, folder / "bin"
        self.variables = {}  # a test's own, for every later run
        for program in programs:
            self.write(program.settings_file, program.settings)
        # First on PATH, so that `mini-tars setup` too can find only the pinned copies.
        targets = {program.name: program.path for program in PROGRAMS} | {"node": shutil.which("node")}
        self._links.mkdir()
        for name, target in (targets | {name: SCRIPTS / name for name in ("mini-tars", "mini-tars-hook")}).items():
            (self._links / name).symlink_to(target)

    def write(self, name, text):
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        (self.folder / name).write_text(text, encoding="utf-8")

    def ask(self, program, prompt, *steps, cwd):
        """Give a program one prompt, and return its requests: the first, and then one after each step."""
        output, requests = self._run([self._path(program), *program.before_prompt, prompt], cwd, steps)
        assert ANSWER in output, output
        assert len(requests) == len(steps) + 1, output
        return requests

    def send(self, program, words, *steps, cwd):
        """Run a program with these words, and return every request. A step that is None ends a turn."""
        return self._run([self._path(program), *words], cwd, steps)[1]

    def command(self, program, *words):
        """Run one of a program's own commands, such as `plugin install NAME`, and return what it printed."""
        return self._run([self._path(program), *words], self.folder)[0]

    def mini_tars(self, *words, cwd=None):
        """Run `mini-tars` as isolated as the programs are, since it may start one, and return what it printed."""
        return self._run([self._links / "mini-tars", *words], cwd or self.folder)[0]

    def _path(self, program):
        assert program in self.programs, f"this home lacks the settings that keep {program.name} quiet"
        return program.path

    def _run(self, words, cwd, steps=()):
        assert not obstacle(), obstacle()
        variables = self.variables | VARIABLES | {"HOME": str(self.folder), "PATH": f"{self._links}:/usr/bin:/bin"}
        job = {"words": list(map(str, words)), "cwd": str(cwd), "variables": variables, "steps": steps}
        command = [*_unshare(), sys.executable, __file__, "isolated"]
        done = subprocess.run(command, input=json.dumps(job), env={}, capture_output=True, encoding="utf-8")
        assert done.returncode == 0, done.stderr
        result = json.loads(done.stdout)
        return result["output"], [Request(body) for body in result["bodies"]]


# Isolation


def _unshare():
    return [shutil.which("unshare"), "--net", *["--map-root-user"] * bool(os.geteuid())]


def _machine_obstacle():
    if (sys.platform, platform.machine()) != ("linux", "x86_64"):
        return "needs Linux on x86-64"
    if Path("/etc/claude-code").exists():
        return "this machine has Claude Code settings of its own, in /etc/claude-code, which would apply to the run"
    if missing := [name for name in ("unshare", "node", "npm") if not shutil.which(name)]:
        return f"needs {' and '.join(missing)}"
    if subprocess.run([*_unshare(), "true"], capture_output=True).returncode:
        return "needs `unshare --net`, which this machine refuses"
    return None


@cache
def obstacle():
    """Return why the programs cannot run here, or None if they can."""
    if reason := _machine_obstacle():
        return reason
    if not all(program.is_installed for program in PROGRAMS):
        return "needs the pinned assistant programs: python tests/helpers/programs.py install"
    return None


class ScriptedModel(ThreadingHTTPServer):
    """Answers each call to a model with the next step, and keeps the calls' `bodies` and any other, stray request."""

    def __init__(self, steps):
        super().__init__(("127.0.0.1", PORT), _Handler)
        self.steps, self.bodies, self.strays = iter(steps), [], []


class _Handler(BaseHTTPRequestHandler):
    def refuse(self):
        self.server.strays.append(f"{self.command} {self.path}")
        self.send_error(404)

    do_GET = do_CONNECT = refuse

    def summarise(self):
        """Answer Gemini CLI's one call that is not streamed, which compresses a conversation."""
        self.rfile.read(int(self.headers["Content-Length"]))
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        content = {"role": "model", "parts": [{"text": "<state_snapshot>Work went on.</state_snapshot>"}]}
        self.wfile.write(json.dumps({"candidates": [{"content": content, "finishReason": "STOP"}]}).encode())

    def do_POST(self):
        if ":generateContent" in self.path:
            self.summarise()
            return
        events = next((events for path, events in EVENTS.items() if path in self.path), None)
        if not events:
            self.refuse()
            return
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.bodies.append(body)
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        for event in events(next(self.server.steps, None), body, len(self.server.bodies)):
            kind = f"event: {event['type']}\n" if "type" in event else ""
            self.wfile.write(f"{kind}data: {json.dumps(event)}\n\n".encode())

    def log_message(self, *_):
        pass


def _bring_loopback_up():
    import fcntl  # Windows lacks it, and must still import this module to skip its tests

    set_flags, up_and_running = 0x8914, 0x41
    with socket.socket() as handle:
        fcntl.ioctl(handle, set_flags, struct.pack("16sH22x", b"lo", up_and_running))


def _run_isolated(words, cwd, variables, steps):
    """Run a command beside the scripted model, inside the namespace, and print its output and the model's requests."""
    if [name for _, name in socket.if_nameindex()] != ["lo"]:
        sys.exit("this network namespace has more than loopback")
    _bring_loopback_up()
    model = ScriptedModel([step and Step(*step) for step in steps])
    threading.Thread(target=model.serve_forever, daemon=True).start()
    done = subprocess.run(
        words, cwd=cwd, env=variables, stdin=subprocess.DEVNULL, capture_output=True, encoding="utf-8", timeout=SECONDS
    )
    if model.strays or done.returncode:
        printed = done.stdout[-2000:] + done.stderr[-2000:]
        sys.exit(f"{words}: exit {done.returncode}; other requests: {model.strays}\n{printed}")
    json.dump({"output": done.stdout + done.stderr, "bodies": model.bodies}, sys.stdout)


def install():
    """Install the pinned programs, with none of their packages' scripts, unless this machine could not run them."""
    if reason := _machine_obstacle():
        print(f"SKIPPED: {reason}")
    elif not all(program.is_installed for program in PROGRAMS):
        pinned = [f"{program.package}@{program.version}" for program in PROGRAMS]
        flags = ["--loglevel=error", "--ignore-scripts", "--no-audit", "--no-fund", "--save-exact"]
        subprocess.run(["npm", "install", *flags, "--prefix", INSTALLED, *pinned], check=True)
        if reason := obstacle():
            sys.exit(reason)


if __name__ == "__main__":
    if sys.argv[1:] == ["install"]:
        install()
    elif sys.argv[1:] == ["isolated"]:
        _run_isolated(**json.load(sys.stdin))
    else:
        sys.exit(__doc__)
