"""Who can be addressed: agents, nodes, names, and what discovery finds."""
