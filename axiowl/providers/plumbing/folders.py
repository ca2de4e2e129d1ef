"""The ways in which harnesses spell a folder. Workspaces are compared as texts, so one must do."""

import re
from pathlib import PureWindowsPath
from urllib.parse import unquote, urlsplit

_ON_A_DRIVE = re.compile(r"(?:\\\\\?\\|/)?([A-Za-z]):([\\/].*|)", re.DOTALL)


def usual_spelling(folder: str) -> str:
    """A Windows path as Windows gives a current directory. Anything else is kept as it is."""
    if found := _ON_A_DRIVE.fullmatch(folder):
        return str(PureWindowsPath(f"{found[1].upper()}:{found[2]}"))
    return folder


def path_of(uri: str) -> str:
    """The path in a `file:` URI. Any other, such as a remote folder's, is kept as it is."""
    if not uri.startswith("file://"):
        return uri
    try:
        parts = urlsplit(uri)
    except ValueError:
        return uri
    path = unquote(parts.path)
    if parts.netloc:
        return str(PureWindowsPath(f"//{unquote(parts.netloc)}{path}"))
    return usual_spelling(path)
