"""What the integrations share."""

from collections.abc import Iterable, Mapping, Sequence
from typing import ClassVar

from axiowl.model import Json
from axiowl.providers.integration import Integration, Site
from axiowl.system import programs


class ProgramIntegration(Integration):
    """For a harness with a command: it is present if that is on the PATH, or has left its files."""

    program: ClassVar[str]

    def has_been_used(self, env: Mapping[str, str]) -> bool:
        raise NotImplementedError

    def present(self, env: Mapping[str, str]) -> bool:
        return self.has_been_used(env) or self.version_command(env) is not None

    def version_command(self, env: Mapping[str, str]) -> Sequence[str] | None:
        found = programs.find(self.program, env)
        return [found, "--version"] if found else None


def mcp_entry(site: Site, variables: Iterable[str] = ()) -> Json:
    """The usual form of a server's entry. `variables` are passed on to it, where they are set."""
    command, *args = site.mcp_command
    passed = {name: site.env[name] for name in variables if site.env.get(name)}
    return {"command": command, "args": args, "env": {"AXIOWL_HOME": str(site.state_root)} | passed}
