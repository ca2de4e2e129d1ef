"""Terminals for programs under test, in a tmux server of the sandbox's own."""

import re

from tests.rig import programs
from tests.rig.waiting import eventually, unique

CONFIGURATION = "set -g remain-on-exit on\nset -g status off\nset -s escape-time 0\n"


class Tmux:
    def __init__(self, sandbox):
        sandbox.provide(programs.TMUX)
        self._sandbox = sandbox
        self._socket = sandbox.root / unique("tmux")
        configuration = sandbox.root / "tmux.conf"
        configuration.write_text(CONFIGURATION)
        sandbox.spawn("tmux", "-u", "-D", "-S", self._socket, "-f", configuration)
        eventually(lambda: self.run("show", "-s") is not None, "tmux to start")

    def run(self, *args):
        return self._sandbox.run("tmux", "-u", "-N", "-S", self._socket, *args, check=True).stdout

    def open(self, *command, cwd=None, env=None):
        """Run a command in a new terminal, with the sandbox's environment and nothing else."""
        cwd = cwd or self._sandbox.workspace
        environment = self._sandbox.env | {"PWD": str(cwd)} | (env or {})
        exact = ("env", "-i", *(f"{name}={value}" for name, value in environment.items()))
        window = ("new-session", "-d", "-x", "160", "-y", "50", "-c", cwd)
        pane, pid = self.run(*window, "-PF", "#{pane_id} #{pane_pid}", *exact, *command).split()
        return Pane(self, pane, int(pid))


class Pane:
    """One terminal. Its last screen stays readable after its program has ended."""

    def __init__(self, tmux, pane, pid):
        self._tmux = tmux
        self._pane = pane
        self.pid = pid

    def screen(self):
        return self._tmux.run("capture-pane", "-p", "-J", "-t", self._pane)

    def type(self, text):
        self._tmux.run("send-keys", "-t", self._pane, "-l", "--", text)

    def press(self, *keys):
        """Press keys by their tmux names: Enter, Escape, C-u."""
        self._tmux.run("send-keys", "-t", self._pane, *keys)

    def has_ended(self):
        return self._tmux.run("display", "-p", "-t", self._pane, "#{pane_dead}").strip() == "1"

    def wait_for(self, text, **options):
        """Wait until the screen shows this text, or matches this compiled pattern."""
        pattern = re.compile(re.escape(text)) if isinstance(text, str) else text
        return self.wait_until(lambda: pattern.search(self.screen()), repr(text), **options)

    def wait_until(self, check, what, **options):
        """Like `eventually`, with the screen in the failure."""
        return eventually(check, what, explain=self.screen, **options)
