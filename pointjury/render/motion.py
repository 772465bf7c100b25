"""How long a clip plays, and how its camera moves."""

from dataclasses import dataclass

from pointjury import limits
from pointjury.errors import PointjuryError

VIDEO_SIZE = 1080  # About a pixel a voxel for a 10-bit cloud.
VIDEO_RATE = 30  # Frames a second.


@dataclass(frozen=True)
class Motion:
    """The default is a static cloud, which always turns."""

    clouds: int = 1  # The frames of the sequence.
    frame_rate: float = 30.0  # Of the sequence, in frames a second.
    orbit: bool = True  # Or else the camera stands in front.

    def timing(self, frames: int, seconds: float) -> tuple[int, float]:
        """The frames and seconds of a clip, given those of a static cloud's turn.

        A sequence keeps its own speed. During one orbit it plays the whole number of times that comes
        nearest to `seconds`, so that the clip loops without a jump of the camera.
        """
        if self.clouds == 1:
            return frames, seconds
        plays = max(1, round(seconds * self.frame_rate / self.clouds)) if self.orbit else 1
        if self.frame_rate > limits.FRAME_RATE:
            raise PointjuryError(
                f"{self.frame_rate:g} frames a second are over the limit of {limits.FRAME_RATE}."
            )
        if self.clouds / self.frame_rate > limits.TURN_SECONDS:
            raise PointjuryError(
                f"{self.clouds:,} frames at {self.frame_rate:g} a second are over the limit of "
                f"{limits.TURN_SECONDS} seconds for a clip. Check the frame rate, or shorten the sequence."
            )
        return plays * self.clouds, plays * self.clouds / self.frame_rate
