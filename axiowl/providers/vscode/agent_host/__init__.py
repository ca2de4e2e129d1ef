"""A client of the Agent Host Protocol, which current VS Code offers to local programs."""
