"""Ranking files: other tools' layouts read, and ours written for them."""
