"""A client for Codex's app-server, and a private server to use it on when no daemon runs."""

import itertools
import json
import queue
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import IO, Any

from axiowl import __version__
from axiowl.errors import AxiOwlError
from axiowl.model import Json
from axiowl.providers.codex.threads import CLIENT_NAME
from axiowl.providers.plumbing.commands import last_line
from axiowl.system import programs

QUICK_SECONDS = 3.0  # for what a healthy daemon answers from memory
CALL_SECONDS = 20.0
_EXIT_SECONDS = 5.0
_ADVICE = "Check that `codex` starts in a terminal, then try again."
_APPROVALS = ("item/commandExecution/requestApproval", "item/fileChange/requestApproval")


class NoAnswer(AxiOwlError):
    """The server may or may not have acted on the request."""

    def __init__(self, cause: str) -> None:
        super().__init__(cause, _ADVICE)


class Refusal(AxiOwlError):
    """The server answered with an error."""

    def __init__(self, method: str, code: object, message: object) -> None:
        super().__init__(f"Codex refused {method}: {str(message)[:200]}")
        self.code = code


class Server:
    """One connection. Any thread may call, and a slow answer delays no other."""

    def __init__(
        self, send: Callable[[str], object], incoming: Iterable[bytes], *, alone: bool
    ) -> None:
        self.is_open = True
        self._send = send
        self._alone = alone  # no other client can answer what the server asks
        self._ids = itertools.count(1)
        self._waiting: dict[int, queue.SimpleQueue[Json]] = {}
        threading.Thread(target=self._listen, args=(incoming,), daemon=True).start()

    def greet(self, seconds: float = CALL_SECONDS) -> None:
        client = {"name": CLIENT_NAME, "version": __version__}
        self.call("initialize", seconds, clientInfo=client, capabilities={"experimentalApi": True})
        self._post({"method": "initialized"})

    def call(self, method: str, seconds: float = CALL_SECONDS, /, **params: object) -> Any:
        number = next(self._ids)
        answers = self._waiting[number] = queue.SimpleQueue()
        try:
            self._post({"id": number, "method": method, "params": params})
            answer = answers.get(timeout=seconds if self.is_open else 0)
        except queue.Empty:
            answer = {}
        finally:
            del self._waiting[number]
        match answer:
            case {"result": result}:
                return result
            case {"error": {"code": code, "message": message}}:
                raise Refusal(method, code, message)
        raise NoAnswer(f"Codex's server did not answer {method}")

    def _post(self, message: Json) -> None:
        try:
            self._send(json.dumps(message))
        except (OSError, ValueError) as error:
            self.is_open = False
            raise NoAnswer(f"the connection to Codex's server broke: {error}") from None

    def _listen(self, incoming: Iterable[bytes]) -> None:
        try:
            for frame in incoming:
                with suppress(ValueError, RecursionError, NoAnswer):
                    self._dispatch(json.loads(frame))
        finally:
            self.is_open = False
            for answers in list(self._waiting.values()):
                answers.put({})

    def _dispatch(self, message: Any) -> None:
        match message:
            case {"id": number, "method": method}:
                if self._alone:
                    self._post({"id": number, **_declined(method)})
            case {"id": int(number)} if answers := self._waiting.get(number):
                answers.put(message)


def _declined(method: object) -> Json:
    if method in _APPROVALS:
        return {"result": {"decision": "decline"}}
    return {"error": {"code": -32601, "message": "nobody is present to answer"}}


@contextmanager
def private(program: str, env: Mapping[str, str]) -> Iterator[Server]:
    """A server of our own. Leaving the context ends it, and any turn that it is running."""
    import subprocess
    import tempfile

    with tempfile.TemporaryFile() as errors:
        try:
            process = subprocess.Popen(
                programs.command([program, "app-server"], env),
                env=env,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=errors,
            )
        except OSError as error:
            raise AxiOwlError(f"could not run {program}: {error}", _ADVICE) from None
        stdin, stdout = process.stdin, process.stdout
        assert stdin and stdout

        def send(text: str) -> None:
            stdin.write(f"{text}\n".encode())
            stdin.flush()

        try:
            server = Server(send, _lines(stdout), alone=True)
            try:
                server.greet()
            except NoAnswer:
                errors.seek(0)
                said = last_line(errors.read().decode(errors="replace")) or "it gave no reason"
                raise AxiOwlError(f"`codex app-server` did not start: {said}", _ADVICE) from None
            yield server
        finally:
            with suppress(OSError):
                stdin.close()
            try:
                process.wait(_EXIT_SECONDS)
            except subprocess.TimeoutExpired:
                process.terminate()  # npm's launcher passes this on, and could not pass on a kill


def _lines(stream: IO[bytes]) -> Iterator[bytes]:
    with stream:
        yield from stream
