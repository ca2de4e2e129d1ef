"""The model server. Its log is the judge of what arrived, how often and in which session."""

import contextlib
import json
import math
import threading
import time
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

from tests.rig.model import dialects
from tests.rig.model.dialects import ANSWER, INPUT, RESULT
from tests.rig.model.log import Request
from tests.rig.model.script import Call, Fail, Hang, Rule, Say, Shell, Tool
from tests.rig.waiting import eventually


class ModelServer:
    """Answers "ok" on loopback unless a rule says otherwise. Use it as a context manager."""

    def __init__(self):
        self.requests = []
        self._rules = []
        self._underway = {}
        self._unanswered = {}
        self._hangs = []
        self._lock = threading.Lock()
        self._http = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._http.model = self
        self.url = f"http://127.0.0.1:{self._http.server_port}"

    def __enter__(self):
        threading.Thread(target=self._http.serve_forever, args=(0.05,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.reset()
        self._http.shutdown()
        self._http.server_close()

    def on(self, trigger, *steps, session=None, times=1):
        """When new input holds the text `trigger` (or `trigger(request)`), take these steps.

        Each tool call leads to another request, which takes the next step. A step may be a
        function of the request. `times=None` never wears out. The newest matching rule wins.
        """
        rule = Rule(trigger, steps, session, math.inf if times is None else times)
        self._rules.insert(0, rule)
        return rule

    def reset(self):
        """Forget every rule and release every hang. The log stays."""
        with self._lock:
            self._rules.clear()
            self._underway.clear()
            for hang in self._hangs:
                hang.release()

    def received(self, session=None):
        """Every input text, once for each time that it was given to the model, in order."""
        return [t for r in self.requests if session in (None, r.session) for t in r.inputs]

    def count(self, text, session=None):
        return sum(received.count(text) for received in self.received(session))

    def last_request(self, session):
        return next(request for request in reversed(self.requests) if request.session == session)

    def wait_for(self, text, session=None, **options):
        """Wait until the model is given `text`, and return that request."""
        return eventually(
            lambda: [r for r in self.requests if session in (None, r.session) and text in r.text],
            f"the model to be given {text[:80]!r}",
            **options,
        )[0]

    def answer(self, dialect, headers, body, at):
        """Log one request and return the `Say`, `Call` or `Fail` that answers it."""
        if chore := dialect.chore(body):
            return chore
        with self._lock:
            request = self._record(dialect, headers, body, at)
            steps = self._steps_for(request)
        for scripted in steps:
            step = scripted(request) if callable(scripted) else scripted
            if not isinstance(step, Hang):
                return _spell(step, dialect, body)
            self._hangs.append(step)
            step.reached.set()
            step.released.wait()
        return Say()

    def _record(self, dialect, headers, body, at):
        session = dialect.session(headers, body)
        conversation = list(dialect.conversation(body))
        answers = [index for index, (kind, _) in enumerate(conversation) if kind == ANSWER]
        tail = conversation[answers[-1] + 1 :] if answers else conversation
        # After an abort or a failure, a harness shows the model the unanswered input again.
        # That is history, not a second delivery, which would add a copy of its own.
        fresh = list(tail)
        earlier_answers, earlier_tail = self._unanswered.get(session, (None, ()))
        for entry in earlier_tail if earlier_answers == len(answers) else ():
            if entry in fresh:
                fresh.remove(entry)
        self._unanswered[session] = (len(answers), tail)
        request = Request(
            session=session,
            model=body.get("model", ""),
            at=at,
            inputs=[text for kind, text in fresh if kind == INPUT],
            tool_results=[text for kind, text in fresh if kind == RESULT],
            tools=[tool.name for tool in dialect.tools(body)],
            answers=len(answers),
            body=body,
            headers=headers,
        )
        self.requests.append(request)
        return request

    def _steps_for(self, request):
        underway, steps = self._underway.pop(request.session, (None, ()))
        if underway and request.tool_results:
            underway.results.extend(request.tool_results)
        else:
            underway, steps = None, ()
        if rule := next((rule for rule in self._rules if rule.matches(request)), None):
            rule.fired.append(request)
            underway, steps = rule, iter(rule.steps)
        self._underway[request.session] = (underway, steps)
        return steps


def _spell(step, dialect, body):
    if isinstance(step, Shell):
        call = dialect.shell(step.command)
        return replace(call, arguments=call.arguments | step.extra)
    if isinstance(step, Tool):
        # A tool that is not on offer is called all the same: the harness's error is the result.
        offered = (tool for tool in dialect.tools(body) if tool.name.endswith(step.name))
        return replace(next(offered, Call(step.name)), arguments=step.arguments)
    return step


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        at = time.monotonic()
        raw = self.rfile.read(int(self.headers.get("content-length", 0)))
        if (dialect := dialects.BY_PATH.get(urlsplit(self.path).path)) is None:
            self.send_error(404)
            return
        body = json.loads(raw)
        headers = {name.lower(): value for name, value in self.headers.items()}
        step = self.server.model.answer(dialect, headers, body, at)
        if isinstance(step, Fail):
            error = {"type": "invalid_request_error", "message": "scripted failure"}
            self._reply(step.status, "application/json", json.dumps({"error": error}))
        else:
            events = map(dialects.server_sent, dialect.stream(step, body.get("model")))
            self._reply(200, "text/event-stream", "".join(events))

    def handle(self):
        with contextlib.suppress(ConnectionError):  # Tests kill harnesses in mid-request.
            super().handle()

    def _reply(self, status, content_type, text):
        data = text.encode()
        self.send_response(status)
        self.send_header("content-type", content_type)
        self.send_header("content-length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *_):
        pass
