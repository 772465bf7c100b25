"""The grid that an engine draws on: several samples a pixel, so that each is the mean of what covers it."""

from dataclasses import dataclass

from pointjury.render.camera import Camera

FINELY_SAMPLED = 1536  # Pixels. A larger frame has far fewer edges a pixel, and needs fewer samples.


@dataclass(frozen=True)
class Raster:
    """Squares of side `point_width`, as a share of the frame, seen through `camera`."""

    camera: Camera
    point_width: float

    @property
    def samples(self) -> int:
        """Along each side of a pixel."""
        return 3 if self.camera.size <= FINELY_SAMPLED else 2

    @property
    def side(self) -> int:
        """Of the frame, in samples."""
        return self.samples * self.camera.size

    @property
    def point_side(self) -> float:
        """In samples. A square covers the samples whose centres it holds, which must be at least one."""
        return max(1.0, round(self.point_width * self.side, 6))
