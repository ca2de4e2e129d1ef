"""Asking one bridge to do something. Import it where it is first needed: it loads pydantic."""

from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from typing import Any, Literal, TypeVar

from pydantic import BaseModel, ValidationError

from axiowl.errors import AxiOwlError
from axiowl.model import Json
from axiowl.providers.edge import Letter, NotNow, Report, Route, Seen
from axiowl.providers.plumbing.bridge.frames import Channel, FrameError
from axiowl.system import sockets

Model = TypeVar("Model", bound=BaseModel)

_SEEN = {
    "accepted": Seen.ACCEPTED,
    "entered": Seen.IN_TRANSCRIPT,
    "unverified": Seen.UNVERIFIED,
    "uncertain": Seen.CUT_OFF,
    "refused": Seen.REFUSED,
    "misdelivered": Seen.MISDELIVERED,
}


class _Reply(BaseModel, strict=True):
    result: Json | None = None
    error: str | None = None
    declined: Literal["refused", "not_now"] | None = None  # the bridge vouches: nothing was done


class _Sent(BaseModel, strict=True):
    outcome: Literal["accepted", "entered", "unverified", "uncertain", "refused", "misdelivered"]
    detail: str = ""
    degraded: str | None = None
    mark: Json = {}


class Done(BaseModel):
    """The result of an operation that only succeeds or fails."""


class DeclinedError(AxiOwlError):
    """The bridge certainly did nothing."""

    def __init__(self, cause: str, *, for_now: bool) -> None:
        super().__init__(cause)
        self.for_now = for_now


class Connection:
    def __init__(self, address: str) -> None:
        """Raises OSError if nobody listens."""
        self._channel = Channel(sockets.connect(address, 2.0))

    def ask(self, op: str, model: type[Model], timeout: float = 15.0, **fields: Any) -> Model:
        """Raises DeclinedError if nothing was done, and OSError if that is not known."""
        self._channel.write({"op": op, **fields}, timeout)
        try:
            reply = _Reply.model_validate(self._channel.read(timeout))
            if reply.error is None:
                return model.model_validate(reply.result)
        except ValidationError:  # its words would quote the input, which may be a body
            raise FrameError(f"the bridge's reply to `{op}` is malformed") from None
        if reply.declined:
            raise DeclinedError(reply.error[:500], for_now=reply.declined == "not_now")
        raise FrameError(reply.error[:500])

    def send(
        self, session_id: str, letter: Letter, mark: Json, timeout: float = 15.0, **fields: Any
    ) -> Sequence[Report]:
        """The one write. What the bridge wants remembered is added to `mark`."""
        fields |= {"session": session_id, "id": letter.message_id, "text": letter.text}
        try:
            sent = self.ask("send", _Sent, timeout, **fields)
        except DeclinedError as declined:
            if declined.for_now:
                raise NotNow(declined.cause) from None
            return [Report(Seen.REFUSED, declined.cause)]
        except OSError as error:
            return [Report(Seen.CUT_OFF, f"the bridge did not confirm the write: {error}")]
        mark.update(sent.mark)
        lost = [Report(Seen.DEGRADED, sent.degraded)] if sent.degraded else []
        return [Report(_SEEN[sent.outcome], sent.detail), *lost]

    def close(self) -> None:
        self._channel.close()


def call(address: str, op: str, model: type[Model], timeout: float = 15.0, **fields: Any) -> Model:
    """One operation other than `send`. Every failure is an AxiOwlError."""
    try:
        with closing(Connection(address)) as connection:
            return connection.ask(op, model, timeout, **fields)
    except OSError as error:
        raise AxiOwlError(
            f"the harness's AxiOwl bridge failed to {op}: {error}", "Run `axiowl doctor`."
        ) from None


@contextmanager
def route(
    address: str, session_id: str, method: str, mark: Json, timeout: float = 15.0, **fields: Any
) -> Iterator[Route]:
    """A route through the bridge at `address`, which has just said that it is ready."""
    try:
        connection = Connection(address)
    except OSError as error:
        raise NotNow(f"its AxiOwl bridge has gone: {error}") from None
    with closing(connection):
        try:
            connection.ask("ready", Done, timeout, session=session_id, **fields)
        except DeclinedError as declined:
            if not declined.for_now:
                raise
            raise NotNow(declined.cause) from None
        except OSError as error:
            raise NotNow(f"its AxiOwl bridge is not ready: {error}") from None
        yield Route(
            method,
            lambda letter: connection.send(session_id, letter, mark, timeout, **fields),
            mark,
        )
