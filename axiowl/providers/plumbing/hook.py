"""What hook dialects share. It is loaded on every turn, so it stays on the standard library."""

from collections.abc import Callable

from axiowl.providers.plumbing.recognising import is_session_id

# Claims the next message for (provider, session id), and returns its text.
Take = Callable[[str, str], str | None]


def session_id_in(payload: dict[str, object], key: str) -> str:
    """The session id under `key`. It is safe to use as a file name."""
    found = payload.get(key)
    if not isinstance(found, str) or not is_session_id(found):
        raise ValueError(f"the hook's payload has no usable {key}")
    return found
