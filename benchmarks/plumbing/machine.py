"""A sandbox whose `axiowl`, `python` and `hcom` are the installed ones."""

import json
import sqlite3
import subprocess
import time
from collections import Counter
from collections.abc import Collection
from contextlib import closing
from typing import NamedTuple

import psutil

from benchmarks.plumbing import installation
from benchmarks.plumbing.timing import ms_since
from tests.rig import Sandbox, eventually, unique

DELIVERED = "provider_write_succeeded"
_BODY_BYTES = 200


class Timed(NamedTuple):
    ms: float
    output: str

    @property
    def data(self):
        return json.loads(self.output)


def new_body(size: int = _BODY_BYTES) -> str:
    """Plain words that begin with one found nowhere else."""
    return f"{unique('bench')} {'please look at this ' * (size // 20 + 1)}"[: size - 1] + "."


def resident_mb(*processes: psutil.Process) -> float:
    return sum(process.memory_info().rss for process in processes) / 1e6


def processor_percent(process: psutil.Process, seconds: float) -> float:
    """The share of one core that it uses over the next `seconds`."""
    process.cpu_percent()
    time.sleep(seconds)
    return process.cpu_percent()


class Machine(Sandbox):
    def __init__(self) -> None:
        super().__init__()
        self.env["PATH"] = f"{self.bin}:{installation.BIN}"

    def timed(self, *command: object, stdin: str = "", expect: str = "", **options) -> Timed:
        """Time a whole process, which must succeed and print `expect`."""
        argv, started = self._resolve(command), time.monotonic()
        done = subprocess.run(
            argv,
            input=stdin,
            capture_output=True,
            text=True,
            env=self.env,
            cwd=self.workspace,
            check=False,
            **options,
        )
        ms = ms_since(started)
        assert done.returncode == 0 and expect in done.stdout, (
            f"{' '.join(argv)[:300]} exited {done.returncode}, expected to print {expect!r}:\n"
            f"{done.stdout[:1000]}\n{done.stderr[-2000:]}"
        )
        return Timed(ms, done.stdout)

    def send(self, to: str, body: str = "") -> tuple[float, str]:
        """Time `axiowl send` as a person types it. Also returns the message id."""
        command = ("send", "--to", to, "--from", "operator", "--body", body or new_body())
        ms, receipt = self.timed("axiowl", *command, expect="Message ID")
        return ms, receipt.partition("Message ID")[2].splitlines()[0].split()[-1]

    def add_mailbox(self, name: str) -> None:
        self.json("registry", "add-agent", "--name", name, "--provider", "mailbox")

    def start_worker(self) -> psutil.Process:
        return psutil.Process(self.json("worker", "start")["pid"])

    def stage_times(self, message_ids: Collection[str], stage: str = DELIVERED) -> list[float]:
        """When, by `time.time`, each message reached the stage. Waits; each must do so once."""
        query = """
            SELECT message_id, at FROM json_each(?)
            CROSS JOIN message ON message_id = value CROSS JOIN evidence ON message_seq = seq
            WHERE facts ->> 'stage' = ?
        """
        asked = (json.dumps(list(message_ids)), stage)
        with closing(sqlite3.connect(self.state / "axiowl.db")) as store:

            def all_there() -> list:
                rows = store.execute(query, asked).fetchall()
                return rows if len(dict(rows)) == len(message_ids) else []

            rows = eventually(all_there, f"{len(message_ids)} messages to reach {stage}")
        assert len(rows) == len(message_ids), f"a message reached {stage} twice"
        return list(map(dict(rows).get, message_ids))

    def check_inbox(self, mailbox: str, message_ids: Collection[str]) -> None:
        """Read the mailbox, which must hold just these."""
        self.stage_times(message_ids)
        check_once(message_ids, [row["message_id"] for row in self.json("inbox", "--as", mailbox)])


def check_once(sent: Collection[str], arrived: Collection[str]) -> None:
    lost, extra = Counter(sent) - Counter(arrived), Counter(arrived) - Counter(sent)
    assert sent, "nothing was sent"
    assert not (lost or extra), f"of {len(sent)}, {lost.total()} lost and {extra.total()} extra"
