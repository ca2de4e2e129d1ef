"""What the model was asked, in the same words for every dialect."""

from dataclasses import dataclass, field


@dataclass
class Request:
    session: str
    model: str
    at: float
    """When it arrived, by `time.monotonic`."""
    inputs: list[str]
    """The texts that the model is given for the first time."""
    tool_results: list[str]
    """What the tools that it called in its last answer returned."""
    tools: list[str]
    """The tools on offer, as this harness spells them."""
    answers: int
    """How many answers of its own the conversation already holds."""
    body: dict = field(repr=False)
    headers: dict = field(repr=False)

    @property
    def text(self):
        return "\n".join(self.inputs)
