"""Where the operator is on the page. All of it is in the address, so Back and bookmarks work."""

from typing import Annotated, Literal
from urllib.parse import urlencode

from pydantic import BaseModel, Field

from axiowl import settings
from axiowl.team import history

LONGEST_WORDS = 500
_Words = Annotated[str, Field(max_length=LONGEST_WORDS)]


class Place(BaseModel, frozen=True):
    pane: Literal["", "team", "write"] = ""  # the one in front, where not all of them fit
    inbox: bool = False
    unread: bool = False
    search: _Words = ""
    agent: _Words = ""
    state: _Words = ""
    since: _Words = ""
    unanswered: bool = False
    before: Annotated[int, Field(ge=0, lt=2**63)] = 0
    message: _Words = ""  # the one that is open
    to: _Words = ""

    def filters(self) -> history.Filters:
        return history.Filters(
            agent=self.agent or None,
            state=self.state or None,
            since=settings.parse_duration(self.since) if self.since else None,
            unanswered=self.unanswered,
            search=self.search or None,
        )

    @property
    def is_filtered(self) -> bool:
        return any((self.search, self.agent, self.state, self.since, self.unanswered))

    def link(self, **changes: object) -> str:
        """The address of this place with `changes`."""
        values = vars(self) | {"pane": "", "to": ""} | changes
        query = urlencode({name: 1 if v is True else v for name, v in values.items() if v})
        return f"/?{query}" if query else "/"
