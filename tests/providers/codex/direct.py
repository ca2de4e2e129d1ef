"""Using the edge as the worker does, with no store in between."""

import json
import uuid
from contextlib import ExitStack, suppress

from axiowl.providers.codex.edge import CodexEdge
from axiowl.providers.edge import Letter, NotNow, Target
from tests.rig import eventually, unique

EDGE = CodexEdge()


def target(thread_id):
    return Target("codex_cli", thread_id, EDGE.home())


def look(thread_id):
    return EDGE.look(target(thread_id))


def await_condition(thread_id, condition):
    eventually(lambda: look(thread_id).condition == condition, f"the thread to be {condition}")


class Posted:
    """One letter, written on construction."""

    def __init__(self, thread_id, text=None):
        self.target = target(thread_id)
        self.text = text or unique("mail")
        self.letter = Letter(str(uuid.uuid4()), self.text, None, "operator")
        with ExitStack() as closing:

            def open_route():
                with suppress(NotNow):  # a busy machine; the worker would ask again too
                    return closing.enter_context(EDGE.route(self.target, look(thread_id)))
                return None

            route = eventually(open_route)
            self.mark_before = json.loads(json.dumps(route.mark))
            self.reports = list(route.write(self.letter))
        self.method, self.mark = route.method, json.loads(json.dumps(route.mark))

    @property
    def seen(self):
        return [report.seen for report in self.reports]

    def observe(self):
        self.reports += EDGE.observe(self.target, self.letter, self.mark)

    def until(self, seen):
        def found():
            self.observe()
            return [report for report in self.reports if report.seen is seen]

        return eventually(found, str(seen), explain=lambda: str(set(self.reports)))[0]

    def withdraw(self):
        return EDGE.withdraw(self.target, self.letter, self.mark)
