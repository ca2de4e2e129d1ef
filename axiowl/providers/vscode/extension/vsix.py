"""Packing the extension. Equal inputs give equal bytes, so `doctor` can compare them."""

import io
import json
import zipfile
from collections.abc import Mapping
from importlib.resources import files

from axiowl import __version__
from axiowl.providers.integration import Site
from axiowl.providers.plumbing.bridge import installing

IDENTIFIER = "axiowl.bridge"


def contents(site: Site) -> dict[str, bytes]:
    """The extension's files, as they stand once it is installed."""
    sources = files(__name__.rpartition(".")[0])
    manifest = json.loads(sources.joinpath("package.json").read_bytes())
    return {
        "package.json": json.dumps(manifest | {"version": __version__}, indent=2).encode(),
        "bridge.cjs": installing.server_script(site),
        **{f.name: f.read_bytes() for f in sources.iterdir() if f.name.endswith(".js")},
    }


def pack(extension: Mapping[str, bytes]) -> bytes:
    """VS Code's installer reads only `extension/`; the rest of a .vsix is for its marketplace."""
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, content in sorted(extension.items()):
            entry = zipfile.ZipInfo(f"extension/{name}")
            entry.external_attr = 0o100644 << 16
            archive.writestr(entry, content, zipfile.ZIP_DEFLATED)
    return packed.getvalue()
