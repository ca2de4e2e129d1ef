"""The bridge that runs inside each VS Code window, and the packing of it."""
