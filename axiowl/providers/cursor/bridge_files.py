"""The files by which an editor announces its Desktop Bridge. A crash leaves them behind."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from axiowl.providers.cursor import places
from axiowl.providers.plumbing.fields import object_in_file
from axiowl.system.processes import is_running

PROTOCOL = 1


@dataclass(frozen=True)
class Descriptor:
    address: str
    token: str = field(repr=False)


def running(env: Mapping[str, str]) -> list[Descriptor]:
    """The bridges whose editor lives, and whose protocol AxiOwl speaks."""
    found = []
    for path in sorted(places.bridge_dir(env).glob("*.json")):
        match data := object_in_file(path):
            case {"pid": int(pid), "socketPath": str(address), "token": str(token)}:
                if data.get("protocolVersion") == PROTOCOL and is_running(pid):
                    found.append(Descriptor(address, token))
    return found
