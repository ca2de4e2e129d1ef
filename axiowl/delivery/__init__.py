"""A stored message's life: its line, its one write, its proof and its expiry."""
