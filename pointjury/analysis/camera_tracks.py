"""Where people looked from in free viewing, from the camera tracks of their answers."""

import json

import numpy as np
import pandas as pd

TRACK = ["seconds", "azimuth", "elevation", "zoom", "x", "y", "by_hand"]  # One entry of a track.
AROUND = ["front", "left", "back", "right"]  # By azimuth, in quarter turns.
SIDES = [*AROUND, "above", "below"]
STEEP = 45  # Degrees of elevation.


def camera_stays(answers: pd.DataFrame) -> pd.DataFrame:
    """One row for each place of the camera in `answers`' column `camera_track`.

    The columns are participant, source, question and those of TRACK, where `seconds` is now how long the
    camera stayed. Angles are in degrees. A track that a faulty client sent is passed over.
    """
    tracked = answers.dropna(subset="camera_track")
    tracks = [_entries(text) for text in tracked["camera_track"]]
    for track in tracks:
        track[:, 0] = np.diff(track[:, 0], append=track[-1:, 0]).clip(0)
    rows = np.repeat(np.arange(len(tracks)), [len(track) for track in tracks])
    places = pd.DataFrame(np.concatenate([np.empty((0, len(TRACK))), *tracks]), columns=TRACK)
    return tracked[["participant", "source", "question"]].iloc[rows].reset_index(drop=True).join(places)


def viewing_shares(stays: pd.DataFrame) -> pd.DataFrame:
    """For each source: the seconds in sight, and the share of them in which people held the camera.

    The other columns are shares of that time: from each of SIDES, and zoomed in.
    """
    around = np.array(AROUND)[np.round(stays["azimuth"] / 90).astype(int) % 4]
    side = np.select([stays["elevation"] > STEEP, stays["elevation"] < -STEEP], ["above", "below"], around)
    held = stays["seconds"].where(stays["by_hand"] == 1, 0)
    parts = {name: held.where(side == name, 0) for name in SIDES} | {
        "zoomed": held.where(stays["zoom"] > 1, 0)
    }
    sums = (
        pd.DataFrame({"seconds": stays["seconds"], "by_hand": held, **parts}).groupby(stays["source"]).sum()
    )
    shares = sums[list(parts)].div(sums["by_hand"], axis=0)
    return sums[["seconds"]].assign(by_hand=sums["by_hand"] / sums["seconds"]).join(shares).reset_index()


def _entries(text: str) -> np.ndarray:
    try:
        track = np.array(json.loads(text), float)
    except (ValueError, TypeError, OverflowError):
        track = np.empty(0)
    usable = track.shape[1:] == (len(TRACK),) and (np.abs(track) < 1e6).all()
    return track if usable else np.empty((0, len(TRACK)))
