"""Editors name their folders by URI."""

from pathlib import PureWindowsPath
from urllib.parse import unquote, urlsplit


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
    return str(PureWindowsPath(path[1].upper() + path[2:])) if path[2:3] == ":" else path
