"""The one question that `--yes` does not answer, and AxiOwl's own setting that it governs."""

from pathlib import Path

from axiowl import paths
from axiowl.providers.integration import Consent, SetKey
from axiowl.setup import record
from axiowl.setup.document import Document
from axiowl.system import files

RECORD, TITLE = "own/axiowl", "AxiOwl"  # in a folder, so that it is not listed as an integration
QUESTION = Consent(
    "A session that bypasses approvals acts on what it is told without asking you, so AxiOwl "
    "holds other agents' mail for it until you release it. Let such sessions take that mail?",
    bypass=True,
)
_KEY = "accept_bypassed"


def change() -> SetKey:
    file = paths.config_file()
    present = Document(file, files.read(file) or b"").get(())
    key = next((key for key in present if key.lower().replace("-", "_") == _KEY), _KEY)
    why = "deliver agents' mail to sessions that bypass approvals"
    return SetKey(file, (key,), True, why, QUESTION)


def was_declined() -> bool:
    return _refusal().exists()


def remember_refusal() -> None:
    paths.create_state_root()
    files.replace(_refusal(), b"")


def forget_refusal() -> None:
    _refusal().unlink(missing_ok=True)


def _refusal() -> Path:
    return record.file_of(RECORD).with_name("bypass-declined")
