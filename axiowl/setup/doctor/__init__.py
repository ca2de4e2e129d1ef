"""`doctor`: what is wrong, and what mends it, in words that are safe to paste in a bug report."""
