"""Who makes a call."""

from functools import cached_property

from axiowl.errors import AxiOwlError
from axiowl.model import MAILBOX
from axiowl.providers.edge import Caller
from axiowl.registry import lookup
from axiowl.routing import identity
from axiowl.store.models import Agent
from axiowl.team import controls


class Call:
    """One call's identity. It is never kept for the next: /clear changes it under a server."""

    def __init__(self, caller: Caller, mailbox: str | None) -> None:
        self._caller, self._mailbox = caller, mailbox

    @cached_property
    def agent(self) -> Agent | None:
        return identity.of_mcp_call(self._caller) or self._configured_mailbox()

    def _configured_mailbox(self) -> Agent | None:
        if self._mailbox is None:
            return None
        meant = lookup.match(lookup.Address(self._mailbox)).candidates  # it may have been renamed
        boxes = (agent for agent in meant if agent.is_mailbox)
        return next(boxes, None) or controls.add_agent(self._mailbox, MAILBOX, None)

    @property
    def me(self) -> Agent:
        if self.agent is None:
            raise AxiOwlError(
                f"the client {self._caller.client!r} gave no session identity, so nothing was done",
                "The user can run `axiowl install` and restart this session, or configure this "
                "server as `axiowl mcp --as MAILBOX`.",
            )
        return self.agent
