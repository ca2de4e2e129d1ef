"""The worker: huey's consumer, and a main thread that watches over what waits."""

import json
import logging
import os
import signal
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path

from huey.consumer import Consumer

import axiowl
from axiowl import paths, settings
from axiowl.delivery import attempt, upkeep
from axiowl.errors import AxiOwlError
from axiowl.providers import table
from axiowl.registry import agents, homes
from axiowl.store import database, evidence, migrations, mirror, queue
from axiowl.system import doorbell, worker
from axiowl.team import pruning

from .dialling import Dialler
from .inbound import Inbound
from .lanes import Lanes
from .line_watch import LineWatch
from .proof_watch import ProofWatch

_log = logging.getLogger(__name__)
_IDLE_PAUSE = 1.0
_LOST_RING = 5.0
_SWEEP = 0.25
_HOUSEKEEPING = 3600.0
_DRAIN = 15.0


class _Worker:
    def __init__(self, lock: int) -> None:
        self._lock = lock
        self._installed = _installed()
        self._bell = doorbell.Doorbell(paths.run_file(worker.BELL))
        self._wake, self._stopping = threading.Event(), threading.Event()
        self._writes, self._looks = Lanes("write"), Lanes("look", linger=0.01)
        self._inbound, self._dialler = Inbound(), Dialler()
        self._proofs, self._lines = ProofWatch(self._looks), LineWatch(self._looks, self._writes)
        self._seen_version: int | None = None
        self._swept_at = self._kept_house_at = -_HOUSEKEEPING
        self._unpublished: str | None = _note()
        self.superseded = False

    def run(self) -> None:
        queue.handlers["deliver"] = self._deliver
        queue.huey.storage.wait_for_work = self._wait_for_work
        consumer = Consumer(queue.huey, periodic=False, scheduler_interval=60)
        # Before any task runs, so that every open claim is a dead worker's.
        _guarded(partial(upkeep.cut_off_dead_claims, self._writes.is_busy))
        consumer.start()
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, lambda *_: self._stop())
        self._publish()
        for family in homes.families_in_use():
            self._looks.run(family, partial(self._inbound.serve, family))
        while not self._should_leave():
            self._wake.clear()
            self._wake.wait(_guarded(self._tick) or _IDLE_PAUSE)
        consumer.stop_flag.set()
        self._stopping.set()
        self._writes.drain(_DRAIN)

    def _publish(self) -> None:
        """On a full disk mail matters more than this note, so it is tried again at each tick."""
        if self._unpublished:
            with suppress(OSError):
                paths.run_file(worker.NOTE).write_text(self._unpublished, encoding="utf-8")
                self._unpublished = None

    def _stop(self) -> None:
        self._stopping.set()
        worker.ring()

    def _wait_for_work(self) -> None:
        self._bell.wait(_LOST_RING)
        if not queue.has_tasks():  # then the bell was for the main thread
            self._wake.set()

    def _deliver(self, recipient_id: str) -> None:
        recipient = agents.get(recipient_id)
        if recipient is None:
            return
        if recipient.is_mailbox:  # it cannot block, so it needs no thread of its own
            attempt.attempt(recipient_id)
            return

        def job() -> None:
            if not self._stopping.is_set():
                self._inbound.serve(table.family_of(recipient.provider))
                attempt.attempt(recipient_id)
                self._wake.set()

        self._writes.run(recipient_id, job)

    def _tick(self) -> float:
        self._publish()
        now = time.monotonic()
        if (version := database.data_version()) != self._seen_version:
            self._proofs.reload()
            self._lines.reload()
            self._dialler.reload()
            self._seen_version = version
        pauses = [self._proofs.tick(), self._lines.tick(), self._dialler.tick()]
        if now - self._swept_at >= _SWEEP:
            self._swept_at = now
            with suppress(AxiOwlError):  # every send reports a broken file; keep the last good one
                settings.pin()
            if upkeep.is_due():
                self._looks.run("sweep", self._sweep)
        if now - self._kept_house_at >= _HOUSEKEEPING:
            self._kept_house_at = now
            self._looks.run("housekeeping", _keep_house)
        return min(filter(None, [*pauses, _IDLE_PAUSE]))

    def _sweep(self) -> None:
        upkeep.expire_unwritten()
        upkeep.cut_off_dead_claims(self._writes.is_busy)

    def _should_leave(self) -> bool:
        try:
            ours = os.path.samestat(os.fstat(self._lock), paths.run_file(worker.LOCK).stat())
            if not (ours and paths.database().exists()):
                return True
        except FileNotFoundError:  # the state root has been deleted
            return True
        if self._stopping.is_set() or paths.run_file(worker.STOP).exists():
            return True
        installed = _installed()
        # An installer replaces files one by one, so wait until it has been quiet for a moment.
        if installed and installed != self._installed and time.time() - installed[1] > 3:
            self.superseded = True
        self.superseded |= worker.has_successor()
        newer_store = migrations.version_of(database.connection()) > migrations.latest_version()
        return self.superseded or newer_store


def _installed() -> tuple[int, float] | None:
    with suppress(OSError):
        found = Path(axiowl.__file__).stat()
        return found.st_mtime_ns, found.st_ctime
    return None


def _guarded(job: Callable[[], float | None]) -> float | None:
    """A full disk or a locked database passes, and the worker must still be there afterwards."""
    try:
        return job()
    except AxiOwlError as error:
        _log.warning("%s", error)
    except Exception:
        _log.exception("the watch failed")
    return None


def _note() -> str:
    note = {
        "pid": os.getpid(),
        "version": axiowl.__version__,
        "executable": sys.executable,
        "started_at": evidence.timestamp(time.time()),
    }
    return json.dumps(note)


def _keep_house() -> None:
    limits = settings.current()
    if limits.retention:
        pruning.prune(limits.retention)
    mirror.shorten(paths.log_file(worker.LOG), limits.log_max_bytes)


def serve(lock: int) -> int:
    """Work until told to stop. `lock` is the descriptor that makes this the one worker."""
    logging.basicConfig(level=logging.WARNING, format="%(asctime)s %(threadName)s %(message)s")
    settings.pin()
    database.connection()
    running, status = _Worker(lock), 0
    try:
        running.run()
        if running.superseded:
            worker.hand_over(lock)
    except Exception:
        _log.exception("the worker failed")
        status = 1
    os._exit(status)  # threads that a harness keeps blocked must not keep this process alive
