"""Reading JSON whose shape nobody has promised."""


def text_at(value: object, *keys: str) -> str:
    """The string at that path of keys, or an empty one if anything else is there."""
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value if isinstance(value, str) else ""
