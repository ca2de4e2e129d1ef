"""The huey queue, kept in our own database so that a task commits with its message."""

from collections.abc import Callable
from typing import Any

from huey.api import Huey
from huey.constants import EmptyData
from huey.serializer import JSONSerializer
from huey.storage import BaseStorage

from axiowl.store import evidence, mirror, sql
from axiowl.store.database import after_commit, transaction
from axiowl.store.models import Task
from axiowl.system import worker

_oldest = sql.Prepared(lambda: Task.select().order_by(Task.id).limit(1))


class Storage(BaseStorage):
    """Tasks and nothing else: there are no results, schedules or retries to keep."""

    blocking = True
    wait_for_work: Callable[[], None]  # the consumer supplies it

    def enqueue(self, data: bytes, priority: float | None = None) -> None:
        sql.insert(sql.draft(Task, data=data), or_ignore=True)
        after_commit(worker.ring)

    def dequeue(self) -> bytes | None:
        if (task := _oldest.first()) is None:
            self.wait_for_work()
            return None
        with transaction():
            sql.delete(task)
        return task.data

    def peek_data(self, key: str) -> Any:
        return EmptyData

    pop_data = peek_data

    def read_schedule(self, ts: Any) -> list[bytes]:
        return []


class _Serializer(JSONSerializer):
    def deserialize(self, data: bytes) -> Any:
        try:
            return JSONSerializer.deserialize(self, data)
        except Exception as error:  # no mail is lost with it: the worker replaces missing tasks
            evidence.note(mirror.EVENTS, "delivery_worker_request_parse_failed", error=repr(error))
            raise


_serializer = _Serializer()  # type: ignore[no-untyped-call]
huey = Huey("axiowl", results=False, serializer=_serializer, storage_class=Storage)
handlers: dict[str, Callable[[str], None]] = {}  # by task name; only the consumer fills it


def has_tasks() -> bool:
    return _oldest.first() is not None


def deliver(recipient_id: str) -> None:
    handlers["deliver"](recipient_id)


_deliver_task = huey.task(retries=0)(deliver)


def enqueue_delivery(recipient_id: str) -> None:
    """Ask for one attempt at the head of a recipient's line, unless that is pending already."""
    # With a fixed id, two tasks for one line are the same bytes, and the table keeps one.
    huey.enqueue(_deliver_task.task_class(args=(recipient_id,), id=recipient_id))
