"""Where the parts of a study lie in its folder."""

from os import PathLike
from pathlib import Path

from pointjury.errors import PointjuryError
from pointjury.files import safe_name

ARCHIVE = "archive"  # Holds a dated folder for each run that was set aside.


class StudyFolder:
    def __init__(self, root: str | PathLike[str]) -> None:
        self.root = Path(root).expanduser().resolve()
        self.config = self.root / "study.toml"
        self.stimuli = self.root / "stimuli.csv"
        if not self.stimuli.exists() and (self.root / "stimuli.xlsx").is_file():
            self.stimuli = self.root / "stimuli.xlsx"
        self.answers = self.root / "answers.db"
        self.report = self.root / "report"
        self.build = self.root / "build"
        self.manifest = self.build / "manifest.json"
        self.metrics = self.build / "metrics.csv"
        self.frame_metrics = self.build / "frame-metrics.csv"  # Only where there are sequences.
        self.archived_metrics = self.build / "extra-metrics"  # Only in an archive or a bundle.
        self.media = self.build / "media"  # The only public files, under opaque names.
        self.pictures = self.build / "pictures"  # GIFs and views under their real names, for the researcher.
        self.last_number = self.root / "last-participant.txt"  # From a bundle, whose archives stayed behind.
        self.serve_lock = self.root / ".serve.lock"

    @property
    def is_archive(self) -> bool:
        return self.root.parent.name == ARCHIVE and (self.root.parents[1] / self.config.name).is_file()

    def pictures_of(self, source: str, condition: str) -> Path:
        return self.pictures / safe_name(source) / safe_name(condition)

    def extra_metrics(self, typed: str) -> Path:
        """The user's own metrics. An archive, or a server that lacks the file, reads its own copy."""
        path = self.root / Path(typed.replace("\\", "/")).expanduser()
        copy = self.archived_metrics / path.name
        return copy if copy.is_file() and (self.is_archive or not path.is_file()) else path

    def __fspath__(self) -> str:
        return str(self.root)


def find_study(root: str | PathLike[str]) -> StudyFolder:
    folder = StudyFolder(root)
    if not folder.config.is_file():
        raise PointjuryError(
            f"{folder.root} has no study.toml. Start a study with: pointjury init DIR --from FOLDER"
        )
    return folder
