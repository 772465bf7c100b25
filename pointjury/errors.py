"""The one error that users are meant to read."""


class PointjuryError(Exception):
    """Something the user can mend. The message names the file, the cause and the remedy."""


def one_of(option: str, typed: str, choices: tuple[str, ...]) -> str:
    """The choice that `typed` is, in any letter case. Otherwise an error lists them."""
    if typed.lower() not in choices:
        raise PointjuryError(f"{option} cannot be '{typed}'. Choose from: {', '.join(choices)}.")
    return typed.lower()
