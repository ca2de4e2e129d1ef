"""What the driver of the real VS Code is made of."""
