"""Keeping a link up to each node for as long as anything is outstanding."""

import logging
import time
from dataclasses import dataclass
from functools import partial

from axiowl.delivery import crossing
from axiowl.errors import AxiOwlError
from axiowl.registry import nodes
from axiowl.store.models import Node
from axiowl.system import worker

from .lanes import Lanes

_log = logging.getLogger(__name__)
_FIRST_PAUSE, _LONGEST_PAUSE = 0.1, 30.0
_HEALTHY = 2.0  # a link that lasted this long was not a failure to connect


@dataclass
class _Redial:
    at: float = 0.0
    pause: float = _FIRST_PAUSE
    verified_at: float | None = None


class Dialler:
    """Each node has its own thread, so a dead one delays nothing else."""

    def __init__(self) -> None:
        self._lanes = Lanes("dial")
        self._nodes: list[Node] = []
        self._redials: dict[str, _Redial] = {}
        self._idle: set[str] = set()  # nothing was outstanding at the last change

    def reload(self) -> None:
        self._nodes = [node for node in nodes.every() if node.host and node.enabled]
        self._idle.clear()

    def tick(self) -> float | None:
        now, soonest = time.monotonic(), []
        for node in self._nodes:
            if self._lanes.is_busy(node.node_id) or node.node_id in self._idle:
                continue
            redial = self._redials.setdefault(node.node_id, _Redial())
            # Somebody is waiting at a prompt, or has just mended the way there.
            urgent = (
                crossing.questions_for(node.node_id) or node.last_verified_at != redial.verified_at
            )
            if now < redial.at and not urgent:
                soonest.append(redial.at - now)
            elif crossing.is_outstanding(node):
                redial.verified_at = node.last_verified_at
                self._lanes.run(node.node_id, partial(self._keep, node, redial))
            else:
                self._idle.add(node.node_id)
        return min(soonest, default=None)

    def _keep(self, node: Node, redial: _Redial) -> None:
        from axiowl.relay import ssh
        from axiowl.relay.link import Link

        up_since = None
        try:
            with ssh.dial(node) as (wire, node, hello):
                up_since = time.monotonic()
                Link(wire, node, hello, trusted=node.last_verified_at is not None).run()
        except AxiOwlError as error:
            _log.warning("%s: %s", node.node_id, error)
            if up_since is None or crossing.is_outstanding(node):
                crossing.unreachable(node.node_id, str(error))
        finally:
            now = time.monotonic()
            lasted = up_since is not None and now - up_since > _HEALTHY
            ceiling = _LONGEST_PAUSE if up_since is None else _HEALTHY
            redial.pause = _FIRST_PAUSE if lasted else min(redial.pause * 1.5, ceiling)
            redial.at = now + redial.pause
            worker.ring()
