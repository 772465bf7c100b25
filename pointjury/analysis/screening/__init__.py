"""Checks on the participants, and on what else may have swayed their answers."""
