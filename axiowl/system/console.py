"""Standard output and error that carry any text, on any terminal or pipe."""

import io
import sys


def prepare() -> bool | None:
    """Returns False for a console that would show colours as their codes; None leaves it open."""
    colour = None
    for stream in (sys.stdout, sys.stderr):
        if not isinstance(stream, io.TextIOWrapper):
            continue
        stream.reconfigure(errors="backslashreplace")  # a missing letter must not lose the line
        if sys.platform == "win32":
            from axiowl.system import win32

            if not stream.isatty():  # the default, a code page, lacks most scripts
                stream.reconfigure(encoding="utf-8", errors="backslashreplace")
                continue
            try:
                win32.enable_escape_sequences(stream.fileno())
            except OSError:
                colour = False
    return colour
