"""The link between two machines."""
