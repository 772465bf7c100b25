"""What the page measured while a question was open. A faulty value is dropped, and the answer kept."""

import json
from collections.abc import Mapping
from typing import Any

# Numbers with a column of their own in `answers`.
NUMBERS = (
    "seconds",
    "load_seconds",
    "focus_losses",
    "unfocused_seconds",
    "viewport_width",
    "viewport_height",
    "pixel_ratio",
    "card_width",
    "card_height",
    "moves",
    "inspections",
    "max_zoom",
    "frame_rate",
    "confirmed_untouched",
)
INPUTS = ("mouse", "touch", "pen", "keyboard", "none")
# These share one column of JSON, so a new one needs only its name here.
MORE_NUMBERS = ["stalls", "dropped_frames"]
STRUCTURES = ["camera_track"]
LARGEST_NUMBER = 1e9


def observation_columns(posted: Mapping[str, Any]) -> dict[str, Any]:
    """What the body of an answer gives for the columns of `answers`, from `seconds` on."""
    more: dict[str, Any] = {name: _number(posted.get(name)) for name in MORE_NUMBERS}
    more |= {name: _json_text(posted[name]) for name in STRUCTURES if posted.get(name)}
    return {name: _number(posted.get(name)) for name in NUMBERS} | {
        "input": posted["input"] if posted.get("input") in INPUTS else None,
        "observations": json.dumps({name: value for name, value in more.items() if value is not None}),
    }


def _number(value: Any) -> float | None:
    return value if isinstance(value, int | float) and 0 <= value < LARGEST_NUMBER else None


def _json_text(value: Any) -> str | None:
    try:
        return json.dumps(value, separators=(",", ":"), allow_nan=False)
    except (ValueError, RecursionError):
        return None
