"""The one protocol between AxiOwl and code that runs inside a harness: docs/bridge-protocol.md."""
