"""Real harnesses talking to each other through AxiOwl."""
