"""The Copilot sessions that running agent hosts hold."""

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

from axiowl.model import Condition
from axiowl.providers.edge import Presence, Problem
from axiowl.providers.plumbing.fields import dig, items_at, text_at, time_at
from axiowl.providers.plumbing.folders import path_of
from axiowl.providers.vscode.agent_host import endpoints
from axiowl.providers.vscode.agent_host.endpoints import Endpoint

if TYPE_CHECKING:
    from axiowl.providers.vscode.agent_host.link import Link

_RUNNING, _NEEDS_INPUT, _ARCHIVED = 8, 16, 64
_PAGE = 200
_SECONDS = 5.0


class Hosted(NamedTuple):
    endpoint: Endpoint
    resource: str  # its URI, which is also its session id here
    title: str | None
    workspace: str | None
    active_at: float | None
    status: int

    @property
    def archived(self) -> bool:
        return bool(self.status & _ARCHIVED)

    @property
    def presence(self) -> Presence:
        if self.archived:
            return Presence(Condition.CLOSED, "it is archived in VS Code")
        if self.status & _NEEDS_INPUT:
            return Presence(Condition.BLOCKED, handle=self)
        return Presence(Condition.BUSY if self.status & _RUNNING else Condition.IDLE, handle=self)


def hosted(env: Mapping[str, str]) -> Iterator[Hosted | Problem]:
    for endpoint in endpoints.running(env):
        if isinstance(endpoint, Problem):
            yield endpoint
            continue
        from axiowl.providers.vscode.agent_host.link import Link

        try:
            with Link(endpoint, _SECONDS) as link:
                yield from listed(link, endpoint)
        except (ConnectionRefusedError, FileNotFoundError):
            continue  # its host has gone, and another process has the pid
        except OSError as error:
            yield Problem(str(endpoint.file), str(error))


def listed(link: "Link", endpoint: Endpoint) -> Iterator[Hosted]:
    from axiowl.providers.vscode.agent_host.link import ROOT, HostError

    position: dict[str, str] = {}
    cursors = {""}
    while True:
        page = link.request("listSessions", ROOT, limit=_PAGE, **position)
        if not isinstance(dig(page, "items"), list):
            raise HostError("the agent host lists its sessions in a form that AxiOwl does not know")
        yield from (_hosted(endpoint, item) for item in items_at(page, "items") if _is_ours(item))
        if (cursor := text_at(page, "nextCursor")) in cursors:
            return
        cursors.add(cursor)
        position = {"cursor": cursor}


def _is_ours(item: Any) -> bool:
    # The host also lists sessions that other programs run. It takes their mail, and loses it.
    return bool(
        text_at(item, "resource")
        and text_at(item, "provider").startswith("copilot")
        and not dig(item, "_meta", "vscode.external")
    )


def _hosted(endpoint: Endpoint, item: Any) -> Hosted:
    folder = (
        text_at(item, "workingDirectories", 0)
        or text_at(item, "workingDirectories", 0, "uri")
        or text_at(item, "workingDirectory")
    )
    return Hosted(
        endpoint,
        item["resource"],
        text_at(item, "title") or None,
        path_of(folder) or None,
        time_at(item, "modifiedAt") or None,
        status if isinstance(status := item.get("status"), int) else 0,
    )
