"""hcom, the fastest peer, in a machine of its own."""

import json

from benchmarks.plumbing.machine import Machine, new_body


class Hcom:
    def __init__(self, machine: Machine) -> None:
        self.machine = machine
        (machine.directory("home/.hcom/.tmp/flags") / "update_check").touch()

    def join(self, name: str) -> None:
        self.machine.timed("hcom", "start", "--as", name, expect=name)

    def send(self, sender: str, to: str, body: str = "") -> float:
        """Time `hcom send` as one of its agents runs it."""
        command = ("hcom", "send", "--name", sender, f"@{to}", "--", body or new_body())
        return self.machine.timed(*command, expect=to).ms

    def listen(self, name: str, seconds: int = 60) -> list[str]:
        """The texts that wait for `name`, or else the next to come."""
        command = ("hcom", "listen", "--name", name, "--json", "--timeout", seconds)
        return [json.loads(row)["text"] for row in self.machine.timed(*command).output.splitlines()]

    def name_of(self, session_id: str) -> str:
        agents = self.machine.timed("hcom", "list", "--json").data
        names = [agent["name"] for agent in agents if agent["session_id"] == session_id]
        assert names, f"hcom does not list {session_id}: {agents}"
        return names[0]
