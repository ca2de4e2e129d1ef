"""What hook dialects share. It is loaded on every turn, so it stays on the standard library."""

from collections.abc import Callable

# Claims the next message for (provider, session id), and returns its text.
Take = Callable[[str, str], str | None]


def session_id_in(payload: dict[str, object], key: str) -> str:
    """The session id under `key`. It is safe to use as a file name."""
    found = payload.get(key)
    if not isinstance(found, str) or not is_session_id(found):
        raise ValueError(f"the hook's payload has no usable {key}")
    return found


def is_session_id(text: str) -> bool:
    plain = text.replace("-", "").replace("_", "")
    return plain.isascii() and plain.isalnum() and len(text) <= 128 and text[0] != "-"


def is_letter(prompt: str) -> bool:
    """Whether AxiOwl wrote this prompt, and not a person."""
    return prompt.lstrip().startswith("[AxiOwl ")
