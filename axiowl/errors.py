"""Errors that a user may see. Each names its cause and the next step."""


class AxiOwlError(Exception):
    """A request that was rejected or failed."""

    def __init__(self, cause: str, next_step: str = "") -> None:
        super().__init__(f"{cause}. {next_step}" if next_step else cause)
        self.cause = cause
        self.next_step = next_step
        self.receipt: dict[str, object] | None = None  # set when a send was rejected


class UsageError(AxiOwlError):
    """The request itself is malformed."""


class NotFoundError(AxiOwlError):
    """No agent, message or node goes by that name."""


class AmbiguousError(AxiOwlError):
    """More than one agent or message goes by that name."""


class UnsupportedError(AxiOwlError):
    """The harness offers no supported way to do this."""


class StoreError(AxiOwlError):
    """The state root could not be read or written. Nothing was changed."""
