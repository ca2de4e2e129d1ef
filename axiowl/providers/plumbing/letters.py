"""Telling AxiOwl's own texts from a person's, in a harness that stores both as prompts."""


def is_letter(prompt: str) -> bool:
    return prompt.lstrip().startswith("[AxiOwl ")
