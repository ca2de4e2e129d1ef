"""What every stand-in needs: its faults, a model, a shell and a keyboard."""

import json
import os
import queue
import subprocess
import sys
import threading
import urllib.error
import urllib.request
from pathlib import Path

from files import SETTINGS, read_json

HOME = Path.home()
BARE_ENV = {name: os.environ[name] for name in ("HOME", "PATH")}
SHELL_TOOL = {"type": "function", "function": {"name": "bash"}}


class ModelError(Exception):
    pass


def setting(name):
    """`model_url`, or a fault that the test has switched on. It is read anew every time."""
    return read_json(HOME / SETTINGS).get(name)


def emit(row):
    sys.stdout.write(json.dumps(row) + "\n")
    sys.stdout.flush()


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
