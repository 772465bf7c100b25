"""The one error that users are meant to read."""


class PointjuryError(Exception):
    """Something the user can mend. The message names the file, the cause and the remedy."""
