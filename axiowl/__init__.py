"""Messages between coding-agent sessions, with receipts that say only what is proven."""

__version__ = "0.1.0"
