"""How well objective metrics predict subjective scores."""
