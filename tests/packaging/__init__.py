"""AxiOwl as a user installs it: built from the tracked files, and run outside the checkout."""
