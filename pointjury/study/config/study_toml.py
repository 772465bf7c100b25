"""study.toml. Each key is declared here once; the commented file that `init` writes follows from it."""

from collections.abc import Callable, Sequence
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    ModelWrapValidatorHandler,
    field_validator,
    model_validator,
)

from pointjury import limits
from pointjury.clouds.sequence import FRAME_RATE
from pointjury.errors import PointjuryError
from pointjury.metrics.registry import select_metrics
from pointjury.settings import Settings, WebAddress, read_settings
from pointjury.study.config.checks import Checks
from pointjury.study.config.texts import Texts
from pointjury.study.displays import DISPLAYS
from pointjury.study.folder import StudyFolder
from pointjury.study.methods import METHODS


def _lower(word: object) -> object:
    return word.strip().lower() if isinstance(word, str) else word


def _label(value: object) -> object:
    """Trimmed as a participant's choice is, or an option with a stray space could never be chosen."""
    return str(value).strip() if type(value) in (int, str) else value


def _known_to(find: Callable[[Any], object]) -> AfterValidator:
    """Accepts what `find` does. Its error becomes a ValueError, to which pydantic adds the key."""

    def check(value: Any) -> Any:
        try:
            find(value)
        except PointjuryError as error:
            raise ValueError(str(error).removesuffix(".")) from None
        return value

    return AfterValidator(check)


def _listed(value: object) -> object:
    return value.split(",") if isinstance(value, str) else value


def _find_metrics(names: list[str]) -> None:
    if any(name.strip().lower().endswith(".json") for name in names):
        raise ValueError("a study cannot compute a fitted metric. Give its values through extra_metrics")
    select_metrics(names)


def _refuse_repeats(names: Sequence[str]) -> None:
    for name in names:
        if names.count(name) > 1:
            raise ValueError(f"'{name}' is listed twice. Remove one")


Criterion = Literal["quality", "similarity"]
AnyCase = BeforeValidator(_lower)
Label = Annotated[str, BeforeValidator(_label)]

STILLS = 8
CONSENT = """\
You will look at pictures of 3D objects and judge how they look.

We store your answers, how long they took, the size of your screen, what you choose to tell us about \
yourself, and the results of any tests of your screen, eyesight and attention. If a panel sent you here, \
we also store your panel id. We do not store your name or IP address. A cookie keeps your place.

Taking part is voluntary, and you can stop at any time. The answers are used for research and may be \
published in a form that does not identify you."""


class Render(Settings):
    """How the pictures are made."""

    engine: Annotated[Literal["auto", "open3d", "cpu"], AnyCase] = Field(
        default="auto", description="A study keeps its first engine."
    )
    size: int = Field(
        default=512,
        ge=32,
        le=limits.PICTURE_SIDE,
        description="Side of a frame in pixels. While it is 512, video has 1080.",
    )
    frames: int = Field(
        default=100, ge=1, le=limits.TURN_FRAMES, description="Frames in one turn. Video has 30 a second."
    )
    seconds: float = Field(default=8.0, gt=0, le=limits.TURN_SECONDS, description="Seconds for one turn.")
    point_size: float = Field(
        default=0.0, ge=0, le=64, description="In pixels. 0 fits it to each cloud's spacing."
    )
    stills: int = Field(
        default=STILLS, ge=0, le=16, description="Angles of a turn that have a large still, for Full detail."
    )


class Sequences(Settings):
    """For sources that are sequences of clouds."""

    frame_rate: float = Field(default=FRAME_RATE, gt=0, le=limits.FRAME_RATE, description="Frames a second.")
    camera: Annotated[Literal["orbit", "stand"], AnyCase] = Field(
        default="orbit", description="Whether the camera circles the sequence, or stands in front of it."
    )
    metrics_every: int = Field(default=1, ge=1, description="Measure every nth frame.")


class Analysis(Settings):
    """How answers become scores."""

    prior: float = Field(
        default=0.5, ge=0, description="Pseudo-comparisons that keep a unanimous winner finite."
    )
    bootstrap: int = Field(
        default=2000, ge=0, le=limits.RESAMPLES, description="Resamples of the participants."
    )
    model: Annotated[Literal["mos", "bias", "subject"], AnyCase] = Field(
        default="mos", description="For ratings: the plain mean, less each rater's bias, or also weighted."
    )
    anchor: str = Field(default="", description="The codec that BD-rates are against. By default the first.")
    exclude: list[str] = Field(
        default=[], description='Participants to leave out, as "p0003" or "p0003: the reason".'
    )
    exclude_flagged: bool = Field(
        default=False, description="Leave flagged participants out of the headline."
    )
    exclude_unfinished: bool = Field(
        default=False, description="Leave unfinished participants out of the headline."
    )
    metrics: Annotated[list[str], BeforeValidator(_listed), _known_to(_find_metrics)] = Field(
        default=["all"], description='Keys of metrics, "all", or "standard" without the slow perceptual ones.'
    )
    extra_metrics: str = Field(
        default="", description="A CSV with source, condition and your own metric columns."
    )
    lower_is_better: list[str] = Field(
        default=[], description="Those of your own columns where lower is better."
    )


class Design(Settings):
    """Who sees what, and in which order. Real answers lock this table."""

    max_cards: int = Field(default=7, ge=2, le=26, description="Cards on a page of a ranking.")
    cover_conditions: bool = Field(
        default=True,
        description="With more conditions than cards, a source gets as many pages as cover them.",
    )
    session_minutes: float = Field(
        default=30.0, ge=0, description="If all would take longer, each person gets a share. 0 sets no limit."
    )
    adaptive: bool = Field(
        default=False, description="Choose each newcomer's pairs or rankings from the answers so far."
    )
    max_sources: int = Field(
        default=0, ge=0, description="Sources for each participant. 0 gives everyone all."
    )
    ties: bool = Field(
        default=True, description="Cards that look the same may share a rank. A pair offers 'same'."
    )
    counterbalance: bool = Field(
        default=False, description="Every second participant takes the parts in reverse."
    )
    hidden_reference: bool = Field(
        default=False, description="The reference is also one of the cards, unmarked."
    )
    repeats: int = Field(default=0, ge=0, description="Questions asked again at the end of each part.")


class Scale(Settings):
    """The scale of acr, dsis and ccr. Real answers lock this table."""

    labels: list[Label] = Field(
        default=[], max_length=21, description='One for each level, best first. "" leaves a level unlabelled.'
    )
    lowest: float = Field(
        default=1.0, ge=-1000, le=1000, description="The worst level's value. ccr centres on 0."
    )
    step: float = Field(default=1.0, ge=0.01, le=1000, description="From one level's value to the next.")
    continuous: bool = Field(default=False, description="A slider, which takes any value between the ends.")

    @field_validator("labels")
    @classmethod
    def _two_levels(cls, labels: list[str]) -> list[str]:
        if len(labels) == 1:
            raise ValueError("a scale needs at least two levels. List one label for each")
        return labels


class Page(Settings):
    """What the participant's page demands."""

    min_view_seconds: float = Field(
        default=3.0,
        ge=0,
        le=600,
        description="Cards are shown this long at least. "
        "Ratings and pairs also wait for a whole turn, unless it is 0.",
    )
    min_card_size: int = Field(default=140, ge=48, le=2048, description="No card is smaller, in CSS pixels.")
    min_screen_width: int = Field(
        default=0, ge=0, description="Narrower windows cannot take part, in CSS pixels."
    )
    min_screen_height: int = Field(
        default=0, ge=0, description="Lower windows cannot take part, in CSS pixels."
    )
    min_turn_degrees: float = Field(
        default=0.0, ge=0, le=3600, description="In 3D, people must turn the object this far themselves."
    )
    min_frame_rate: float = Field(
        default=5.0,
        ge=0,
        le=60,
        description="In 3D, a device that would draw fewer frames a second is told so.",
    )
    break_minutes: float = Field(
        default=10.0, ge=0, description="A break is offered after this much answering. 0 offers none."
    )
    practice_source: Label = Field(
        default="", description="A source of stimuli.csv to practise on, which then leaves the study."
    )
    practice: bool = Field(default=True, description="Begin with a practice question, which is not stored.")


class Recruiting(Settings):
    """How people arrive and leave. The defaults are an open link."""

    id_parameter: str = Field(
        default="PROLIFIC_PID", min_length=1, description="The panel id's name in the link."
    )
    require_id: bool = Field(default=False, description="Turn away people whose link has no panel id.")
    completion_url: WebAddress = Field(
        default="", description="Shown once the server holds every answer. {id} becomes the panel id."
    )
    completion_code: Label = Field(default="", description="Shown as text at the same moment.")
    declined_url: WebAddress = Field(default="", description="Where people go who do not consent.")
    lab: bool = Field(default=False, description="Offer to start the next person on the same browser.")
    max_participants: int = Field(default=0, ge=0, description="Finished or under way. 0 sets no cap.")
    closed: bool = Field(default=False, description="Nobody new can join. People under way can finish.")
    idle_minutes: float = Field(
        default=20.0, gt=0, description="Without an answer this long, a person has left."
    )


class Demographic(Settings):
    """One question about the participant."""

    key: str = Field(description="Names the column about_<key> in exports.")
    label: str = Field(min_length=1, description="The question as participants read it.")
    options: list[Label] = Field(default=[], description="The choices. Without any, the answer is free text.")
    required: bool = Field(default=False, description="Nobody can join without answering.")

    @model_validator(mode="after")
    def _usable(self) -> Self:
        if not self.key.isidentifier():
            raise ValueError(f"the key '{self.key}' cannot name a column. Use letters, digits and _")
        _refuse_repeats(self.options)
        return self


DEMOGRAPHICS = [
    Demographic(key=key, label=label, options=options)
    for key, label, options in (
        ("age", "How old are you?", ["18-24", "25-34", "35-44", "45-54", "55-64", "65 or older"]),
        ("gender", "What is your gender?", ["Woman", "Man", "Another gender"]),
        ("eyesight", "Is your eyesight normal, with glasses if you wear them?", ["Yes", "No", "Not sure"]),
        ("colour_vision", "Is your colour vision normal?", ["Yes", "No", "Not sure"]),
        ("expertise", "How much have you worked with 3D graphics?", ["Not at all", "A little", "A lot"]),
    )
]


class StudyConfig(Settings):
    version: Literal[1] = Field(default=1, description="The format of this file.")
    title: str = Field(
        default="Point cloud quality study", description="Shown to participants and on the report."
    )
    consent: str = Field(
        default=CONSENT, min_length=1, description="What people agree to. Stored with each of them."
    )
    method: Annotated[str, AnyCase, _known_to(METHODS.find)] = Field(
        default="rank", description=f"How people answer: {', '.join(METHODS.classes)}."
    )
    criteria: list[Annotated[Criterion, AnyCase]] = Field(
        default=["quality", "similarity"], min_length=1, description="The parts. Quality comes first."
    )
    display: Annotated[str, AnyCase, _known_to(DISPLAYS.find)] = Field(
        default="rotation", description=f"What a card shows: {', '.join(DISPLAYS.classes)}."
    )
    seed: int = Field(
        default=1, ge=0, lt=2**63, description="Decides question order, card positions and resampling."
    )
    demographics: list[Demographic] = Field(
        default=DEMOGRAPHICS, description="Asked after consent. [] asks nothing."
    )
    design: Design = Design()
    scale: Scale = Scale()
    page: Page = Page()
    recruiting: Recruiting = Recruiting()
    checks: Checks = Checks()
    render: Render = Render()
    sequence: Sequences = Sequences()
    analysis: Analysis = Analysis()
    text: Texts = Texts()

    @model_validator(mode="wrap")
    @classmethod
    def _follow_method(cls, table: Any, validate: ModelWrapValidatorHandler[Self]) -> Self:
        """Keys that the file leaves out take the method's usual values."""
        config = validate(table)
        method = METHODS.find(config.method)
        if config.design.adaptive and not method.can_adapt:
            raise ValueError(f"the method {method.name} has no adaptive design. Set adaptive = false")
        given = config.model_dump(exclude_unset=True)
        if not config.scale.labels:
            given.get("scale", {}).pop("labels", None)
        if "criteria" in given:
            given["criteria"] = [criterion for criterion in config.criteria if criterion in method.criteria]
            if not given["criteria"]:
                raise ValueError(f'the method {method.name} needs criteria = ["{method.criteria[0]}"]')
        for key, usual in method.usual_settings.items():
            given[key] = usual | given.get(key, {}) if isinstance(usual, dict) else given.get(key, usual)
        return validate(given)

    @field_validator("criteria")
    @classmethod
    def _quality_first(cls, criteria: list[Criterion]) -> list[Criterion]:
        """Once a reference has been seen, quality can no longer be judged without it."""
        _refuse_repeats(criteria)
        return sorted(criteria, key=lambda criterion: criterion != "quality")

    @field_validator("demographics")
    @classmethod
    def _distinct_keys(cls, questions: list[Demographic]) -> list[Demographic]:
        _refuse_repeats([question.key for question in questions])
        return questions


def read_config(folder: StudyFolder) -> StudyConfig:
    return read_settings(folder.config, StudyConfig)
