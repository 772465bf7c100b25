"""The [checks] table of study.toml."""

from pydantic import Field

from pointjury.settings import Settings, WebAddress


class Checks(Settings):
    """Checks for a crowd. Whoever fails one is flagged in the report, or sent away."""

    screen_size: bool = Field(default=False, description="Measure the screen against a bank card.")
    min_window_cm: float = Field(
        default=0.0, ge=0, description="A window with a shorter diagonal fails that check."
    )
    acuity: bool = Field(default=False, description="Find the gap in small rings. It needs the bank card.")
    colour_vision: bool = Field(default=False, description="Read digits in plates of coloured dots.")
    brightness: bool = Field(default=False, description="Count faint shapes on dark and light greys.")
    gold: int = Field(default=0, ge=0, le=20, description="Questions whose answer is beyond doubt.")
    traps: int = Field(default=0, ge=0, le=20, description="Questions that say which answer to give.")
    screen_out_url: WebAddress = Field(
        default="", description="Where people go who fail. Without it, they carry on."
    )

    @property
    def before_questions(self) -> list[str]:
        """The names of the checks that come first, in their order."""
        needs_card = self.screen_size or self.acuity or self.min_window_cm > 0
        others = [name for name in ("acuity", "colour_vision", "brightness") if getattr(self, name)]
        return ["screen_size", *others] if needs_card else others
