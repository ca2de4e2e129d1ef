"""Adds the stand-in provider `folder` to every Python that has this directory on its path."""

from pathlib import Path

import axiowl.providers
from axiowl.providers import table

if "folder" not in table.PROVIDERS:
    family = table.Family(
        "folder",
        ("folder",),
        "folder_edge:FolderEdge",
        "folder_edge:FolderIntegration",
        mcp_clients=("folder-client",),
        shell_variable="FOLDER_SESSION",
        can_create=True,
        can_rename=True,
    )
    axiowl.providers.__path__.append(str(Path(__file__).parent))
    table.HARNESSES += (family,)
    table.PROVIDERS["folder"] = family
