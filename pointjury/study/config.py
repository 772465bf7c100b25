"""study.toml. Each key is declared here once; the commented file that `init` writes follows from it."""

from typing import Literal

from pydantic import Field

from pointjury import limits
from pointjury.settings import Settings, read_settings
from pointjury.study.folder import StudyFolder
from pointjury.study.manifest import Display

Criterion = Literal["quality", "similarity"]


class Render(Settings):
    """How the pictures are made."""

    engine: Literal["auto", "open3d", "cpu"] = Field("auto", description="A study keeps its first engine.")
    size: int = Field(512, ge=32, le=limits.PICTURE_SIDE, description="Side of a frame in pixels.")
    frames: int = Field(100, ge=1, le=limits.TURN_FRAMES, description="Frames in one turn.")
    seconds: float = Field(8.0, gt=0, le=600, description="Seconds for one turn.")
    point_size: float = Field(0.0, ge=0, le=64, description="In pixels. 0 fits it to each cloud's spacing.")


class Analysis(Settings):
    """How answers become scores."""

    prior: float = Field(0.5, ge=0, description="Pseudo-comparisons that keep a unanimous winner finite.")
    bootstrap: int = Field(2000, ge=0, le=limits.RESAMPLES, description="Resamples of the participants.")
    exclude_flagged: bool = Field(False, description="Leave flagged participants out of the headline.")
    exclude_unfinished: bool = Field(False, description="Leave unfinished participants out of the headline.")
    extra_metrics: str = Field("", description="A CSV with source, condition and your own metric columns.")
    lower_is_better: list[str] = Field([], description="Those of your own columns where lower is better.")


class StudyConfig(Settings):
    version: Literal[1] = Field(1, description="The format of this file.")
    title: str = Field("Point cloud quality study", description="Shown to participants and on the report.")
    criteria: list[Criterion] = Field(["quality", "similarity"], min_length=1, description="The parts.")
    display: Display = Field("rotation", description="What a card shows.")
    seed: int = Field(1, ge=0, description="Decides question order, card positions and resampling.")
    render: Render = Render()
    analysis: Analysis = Analysis()


def read_config(folder: StudyFolder) -> StudyConfig:
    return read_settings(folder.config, StudyConfig)
