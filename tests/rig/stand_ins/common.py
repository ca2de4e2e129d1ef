"""What every stand-in needs: its faults, a model, an MCP client and a keyboard."""

import itertools
import json
import queue
import sqlite3
import subprocess
import sys
import threading
import urllib.error
import urllib.request
from pathlib import Path

HOME = Path.home()
SHELL_TOOL = {"type": "function", "function": {"name": "bash"}}


class ModelError(Exception):
    pass


def read_json(path):
    return json.loads(path.read_bytes()) if path.exists() else {}


def setting(name):
    """`model_url`, or a fault that the test has switched on. It is read anew every time."""
    return read_json(HOME / "stand-in.json").get(name)


def emit(row):
    sys.stdout.write(json.dumps(row) + "\n")
    sys.stdout.flush()


def append_row(path, row):
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("a") as file:
        file.write(json.dumps(row) + "\n")


def open_wal(path, schema):
    path.parent.mkdir(parents=True, exist_ok=True)
    db = sqlite3.connect(path, 30, isolation_level=None, check_same_thread=False)
    db.executescript(f"PRAGMA synchronous=OFF; PRAGMA journal_mode=WAL; {schema}")
    return db


def ask_model(session_id, model, messages):
    """The model's next message: its words, or one tool call."""
    body = {"model": model, "messages": messages, "tools": [SHELL_TOOL]}
    url = f"{setting('model_url')}/v1/chat/completions"
    request = urllib.request.Request(url, json.dumps(body).encode(), {"x-session-id": session_id})
    try:
        with urllib.request.urlopen(request) as response:
            first = response.readline()
    except urllib.error.HTTPError as error:
        raise ModelError(error.code) from None
    return json.loads(first.removeprefix(b"data: "))["choices"][0]["delta"]


def tool_call(message):
    function = message["tool_calls"][0]["function"]
    return function["name"], json.loads(function["arguments"])


def run_shell(command, cwd, env):
    done = subprocess.run(command, shell=True, cwd=cwd, env=env, capture_output=True, text=True)
    return done.stdout + done.stderr


def run_hook(entry, payload, cwd, env):
    """Its exit status and what it printed, parsed. Output that is not JSON counts as none."""
    done = subprocess.run(
        ["sh", "-c", entry["command"]],
        input=json.dumps(payload).encode(),
        stdout=subprocess.PIPE,
        cwd=cwd,
        env=env,
    )
    try:
        return done.returncode, json.loads(done.stdout)
    except ValueError:
        return done.returncode, None


class McpClient:
    """One server process for all of a program's conversations, started at the first call."""

    def __init__(self, config_file, client_name, env, *, discovers=False):
        self._config_file, self._name, self._env = config_file, client_name, env
        self._discovers, self._server, self._envelope = discovers, None, {}
        self._ids, self._lock = itertools.count(1), threading.Lock()

    def call(self, tool, arguments, meta):
        with self._lock:
            if self._server is None:
                self._start()
            reply = self._ask(
                "tools/call", name=tool, arguments=arguments, _meta=meta | self._envelope
            )
        if "error" in reply:
            return json.dumps(reply["error"])
        return "\n".join(part["text"] for part in reply["result"]["content"])

    def _start(self):
        entry = read_json(self._config_file)["mcpServers"]["axiowl"]
        self._server = subprocess.Popen(
            [entry["command"], *entry["args"]],
            env=self._env | entry.get("env", {}),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
        )
        client = {"name": self._name, "version": "1.0.0"}
        if self._discovers:
            meta = {
                "io.modelcontextprotocol/clientCapabilities": {},
                "io.modelcontextprotocol/clientInfo": client,
                "io.modelcontextprotocol/protocolVersion": "2026-07-28",
            }
            # `agy` was seen to fall back on `initialize` when a server did not know this.
            if "result" in self._ask("server/discover", _meta=meta):
                self._envelope = meta
                return
        self._ask("initialize", protocolVersion="2025-11-25", capabilities={}, clientInfo=client)
        self._write({"method": "notifications/initialized"})

    def _write(self, message):
        self._server.stdin.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")
        self._server.stdin.flush()

    def _ask(self, method, **params):
        number = next(self._ids)
        self._write({"id": number, "method": method, "params": params})
        replies = map(json.loads, self._server.stdout)
        return next(reply for reply in replies if reply.get("id") == number)


class Turns:
    """Runs a conversation's turns one after another."""

    def __init__(self):
        self._waiting = queue.Queue()
        threading.Thread(target=self._work, daemon=True).start()

    @property
    def busy(self):
        return self._waiting.unfinished_tasks > 0

    def add(self, turn, *args):
        self._waiting.put((turn, args))

    def finish(self):
        self._waiting.join()

    def _work(self):
        while True:
            turn, args = self._waiting.get()
            turn(*args)
            self._waiting.task_done()


def obey(program):
    """The keyboard: each JSON line on stdin names a method of `program` and its arguments."""
    emit({"ready": True})
    for line in sys.stdin:
        name, *args = json.loads(line)
        getattr(program, name)(*args)
