"""What the front doors offer beyond sending: lifecycle, the owner's controls, overviews."""
