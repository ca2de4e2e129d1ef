"""Telling what a text from a harness is. Hooks load this, so it imports nothing."""


def is_session_id(text: str) -> bool:
    """Whether it is safe to use as a file name, or as an argument."""
    plain = text.replace("-", "").replace("_", "")
    return plain.isascii() and plain.isalnum() and len(text) <= 128 and text[0] != "-"


def is_letter(prompt: str) -> bool:
    """Whether AxiOwl wrote this prompt, and not a person."""
    return prompt.lstrip().startswith("[AxiOwl ")
