"""One suite that every provider must pass, driven through the real command line."""
