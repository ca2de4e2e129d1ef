"""The command that harness hooks run."""
