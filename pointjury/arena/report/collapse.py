"""Finding outputs whose quality collapsed, which means hide, and drawing what went wrong."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from numpy.typing import NDArray

from pointjury.analysis.rate_points import COLLAPSED_DB
from pointjury.arena.report.figures import picture_figure
from pointjury.clouds.cloud import Cloud
from pointjury.clouds.duplicates import merge_duplicates
from pointjury.clouds.neighbours import nearest_neighbours
from pointjury.render.camera import BACKGROUND, fit_camera
from pointjury.render.scene import Scene

FAR_SHARE, STRAY_SHARE = 0.25, 0.05  # Of the diameter.
STRAY_RATIO = 7  # Times the typical error. Plain quantisation gives about 2.
FALL_DB = 5
PEERS, PEER_DB, PEER_DEVIATIONS = 5, 10, 5

RULES = [
    "Very large errors: the typical error is over a tenth of the cloud's diameter.",
    f"Stray or missing parts: the worst error is over {FAR_SHARE:.0%} of the diameter, or over "
    f"{STRAY_SHARE:.0%} of it and {STRAY_RATIO} times the typical error.",
    f"Worse than at a lower rate: a cheaper output of the same codec is {FALL_DB} dB better.",
    f"Far worse than other clouds: it is {PEER_DB} dB and {PEER_DEVIATIONS} robust deviations below the "
    f"median of at least {PEERS} clouds under the same condition.",
]
STRAY, MISSING, MATCHED = (213, 94, 0), (0, 114, 178), (205, 205, 205)
SIZE = 480
ANGLE = (12, [1])  # The second of twelve frames shows the front and one side.


def find_collapses(done: pd.DataFrame) -> pd.DataFrame:
    """The collapsed jobs, worst first, with a `reason` and the `worst_error` as a share of the diameter."""
    jobs = done.sort_values("bpp", kind="stable")
    with np.errstate(all="ignore"):
        typical = 10 ** (-jobs.cd_psnr / 20)
        ratio = np.sqrt(jobs.hd / jobs.cd)
    worst = typical * ratio
    checks = {
        "very large errors": jobs.cd_psnr < COLLAPSED_DB,
        "stray or missing parts": worst > np.where(ratio > STRAY_RATIO, STRAY_SHARE, FAR_SHARE),
    }
    for key, what in (("cd_psnr", "geometry"), ("y_psnr", "colour")):
        quality = jobs[key].where(np.isfinite(jobs[key]))  # Being short of lossless is no collapse.
        best_cheaper = quality.groupby([jobs.source, jobs.codec]).cummax()
        checks[f"worse {what} than at a lower rate"] = best_cheaper - quality > FALL_DB
        peers = quality.groupby(jobs.condition)
        behind = peers.transform("median") - quality
        # The median absolute deviation, scaled to be the standard deviation of a normal distribution.
        deviation = 1.4826 * behind.abs().groupby(jobs.condition).transform("median")
        far = (behind > PEER_DB) & (behind > PEER_DEVIATIONS * deviation)
        checks[f"far worse {what} than other clouds"] = far & (peers.transform("count") >= PEERS)
    failed = pd.DataFrame(checks)
    failed = failed[failed.any(axis=1)]
    reasons = ["; ".join(failed.columns[row]) for row in failed.to_numpy()]
    found = jobs.loc[failed.index].assign(reason=reasons, worst_error=worst[failed.index])
    return found.sort_values("worst_error", ascending=False, kind="stable")


def collapse_figure(reference: Cloud, decoded: Cloud, job: pd.Series, title: str) -> Figure:
    return picture_figure(collapse_pictures(reference, decoded, job), ["Reference", title, "Largest errors"])


def collapse_pictures(reference: Cloud, decoded: Cloud, job: pd.Series) -> list[NDArray[np.uint8]]:
    """The reference, the output, and the two together with what is stray or missing drawn on top."""
    if job["colour"] == "off":
        reference = Cloud(reference.points)
    # Unlike a study's camera, this one takes in the stray points: they are the subject.
    both = Cloud(np.concatenate([reference.points, decoded.points]))
    camera = fit_camera(both, size=SIZE, up=job["up"], strays=True)

    def flat(points: NDArray, colour: tuple[int, int, int], size: float | None) -> NDArray[np.uint8]:
        painted = Cloud(points, np.tile(np.array(colour, np.uint8), (len(points), 1)))
        return Scene(painted, camera, point_size=size).turn(*ANGLE)[0]

    errors = flat(reference.points, MATCHED, None).copy()
    for cloud, other, colour in ((reference, decoded, MISSING), (decoded, reference, STRAY)):
        distances = nearest_neighbours(merge_duplicates(other).points, cloud.points)[0][:, 0]
        far = cloud.points[distances > np.sqrt(job["hd"]) / 3]
        if len(far):
            marks = flat(far, colour, 4)
            errors = np.where((marks != BACKGROUND).any(axis=2, keepdims=True), marks, errors)
    return [*(Scene(cloud, camera).turn(*ANGLE)[0] for cloud in (reference, decoded)), errors]
