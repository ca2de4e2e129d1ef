"""A long run under kills, a full disk and a jumping clock: `make soak`."""
