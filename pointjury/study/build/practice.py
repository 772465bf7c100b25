"""The clouds that people practise on: a source of the researcher's, or a knot at three qualities."""

from dataclasses import replace

import numpy as np

from pointjury.clouds.cloud import Cloud
from pointjury.clouds.write import write_ply
from pointjury.errors import PointjuryError
from pointjury.study.build.manifest import PRACTICE, REFERENCE
from pointjury.study.config.stimuli import Source, Stimulus
from pointjury.study.config.study_toml import StudyConfig
from pointjury.study.folder import StudyFolder
from pointjury.tables import label_key

VOXEL_SIZES = {REFERENCE: 1, "coarse": 3, "blocky": 7}
STRIPES = np.array([[226, 118, 62], [240, 226, 196], [58, 134, 168], [240, 226, 196]])


def set_aside_practice(
    folder: StudyFolder, config: StudyConfig, listed: list[Source]
) -> tuple[list[Source], Source]:
    """The sources of the study itself, and the one that people practise on."""
    name = config.page.practice_source
    if not name:
        return listed, _generated(folder)
    own = next((source for source in listed if label_key(source.name) == label_key(name)), None)
    if own is None or len(listed) == 1:
        raise PointjuryError(
            f"{folder.config}: practice_source is '{name}'. Name a source of stimuli.csv that the study can "
            f"do without. It lists {', '.join(source.name for source in listed[:10])}."
        )
    return [source for source in listed if source is not own], replace(own, name=PRACTICE)


def _generated(folder: StudyFolder) -> Source:
    """The knot as a source like any other. Its clouds are written to build/practice if they are not there."""
    reference, *stimuli = (Stimulus(name, name, f"build/practice/{name}.ply") for name in VOXEL_SIZES)
    for stimulus in (reference, *stimuli):
        if not (folder.root / stimulus.path).is_file():
            write_ply(folder.root / stimulus.path, _knot(VOXEL_SIZES[stimulus.condition]))
    return Source(PRACTICE, reference, tuple(stimuli))


def _knot(voxel_size: int) -> Cloud:
    along, around = np.linspace(0, 2 * np.pi, 2000), np.linspace(0, 2 * np.pi, 150)[:, None, None]
    tangent = _unit(_trefoil(along + 1e-4) - _trefoil(along))
    side = _unit(np.cross(tangent, [0, 0, 1]))
    normal = np.cos(around) * side + np.sin(around) * np.cross(tangent, side)  # (around, along, 3)
    voxels = np.round(34 * (_trefoil(along) + 0.42 * normal) / voxel_size).reshape(-1, 3)
    # A few flat tones keep the download small.
    light = 0.76 + 0.08 * np.round(3 * normal[..., 1:2])
    colours = (STRIPES[(along * 12 / np.pi).astype(int) % 4] * light).astype(np.uint8).reshape(-1, 3)
    _, kept = np.unique(voxels @ [1, 1e3, 1e6], return_index=True)
    return Cloud((voxels[kept] * voxel_size).astype(np.float32), colours[kept])


def _trefoil(t: np.ndarray) -> np.ndarray:
    return np.stack(
        [np.sin(t) + 2 * np.sin(2 * t), np.cos(t) - 2 * np.cos(2 * t), -1.4 * np.sin(3 * t)], axis=1
    )


def _unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
