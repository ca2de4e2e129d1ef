"""What the two VS Code drivers are made of."""
