"""A scripted model server that speaks the dialect of every harness."""
