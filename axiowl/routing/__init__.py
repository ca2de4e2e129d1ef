"""From a request to a stored message: who sends, who receives, and the guards."""
