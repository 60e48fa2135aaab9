"""The shape of a protocol file."""

from collections.abc import Collection, Mapping
from enum import StrEnum
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, RootModel, ValidationError, model_validator

from challenge.common.problems import InputError, Message
from challenge.protocol.validation_messages import describe_validation, spelled

Key = Annotated[
    str,
    Field(max_length=64),
    spelled(
        r"[A-Za-z0-9][A-Za-z0-9_.-]*", Message("use letters, digits, _ . and -, and begin with a letter or a digit")
    ),
]
Language = Annotated[
    str,
    Field(max_length=16),
    spelled(r"[a-z]{2,3}(-[a-z0-9]+)?", Message("use a language code in lower case, such as zh, en or zh-hans")),
]
Score = float | str  # a number on a scale, or a label


class Fault(StrEnum):
    """What a team did wrong in a response, as opposed to what we have not scored yet."""

    MISSING = "missing"
    WRONG_LANGUAGE = "wrong_language"
    NO_TEXT = "no_text"
    NO_AUDIO = "no_audio"  # missing, undecodable or, where speech is expected, silent


class Settings(BaseModel):
    """The base of every table in a protocol, and of every plug-in's options. It refuses keys that it does not know."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    @classmethod
    def of(cls, options: Mapping[str, Any], table: str = "options") -> Self:
        """Reads this class's keys from a table that several plug-ins share. `table` names it in an error."""
        known = cls.model_fields
        try:
            return cls.model_validate({name: value for name, value in options.items() if name in known})
        except ValidationError as error:
            key, cause = next(describe_validation(error, table))
            raise InputError("%(key)s: %(cause)s.", key=key, cause=cause) from None


class Text(RootModel[dict[str, str]]):
    """Words in one or more languages. A plain string serves for all."""

    @model_validator(mode="before")
    @classmethod
    def _from_string(cls, value: Any) -> Any:
        return {"en": value} if isinstance(value, str) else value

    def pick(self, language: str = "en") -> str:
        for code in (language, language.split("-")[0], "en"):
            if code in self.root:
                return self.root[code]
        return next(iter(self.root.values()), "")

    def __str__(self) -> str:
        return self.pick()

    def __bool__(self) -> bool:
        return any(self.root.values())


NO_TEXT = Text({})


class Level(Settings):
    value: int | float | str
    text: Text
    title: Text = NO_TEXT


class Dimension(Settings):
    key: Key
    title: Text
    tasks: list[Key] = Field(min_length=1)
    scored_by: Literal["judge", "raters", "scorer", "side-by-side"]
    aliases: list[str] = []  # other names in imported tables and verdicts
    question: Text = NO_TEXT
    levels: list[Level] = []
    step: float | None = Field(None, gt=0)  # allows values between the described levels
    needs: list[Literal["text", "audio"]] = []
    penalty: Score | None = None  # for a faulty response; by default the lowest number on the scale
    low_when_damaged: bool = False  # a damaged copy of a reply deserves the lowest level, so it can serve as gold
    options: dict[str, Any] = {}  # typed by the aggregator's `DimensionOptions`

    @property
    def is_labels(self) -> bool:
        """Whether the levels are unordered labels."""
        return any(isinstance(level.value, str) for level in self.levels)

    @property
    def values(self) -> list[Any]:
        """Every score that a rater or a judge may give."""
        values: list[Any] = [level.value for level in self.levels]
        if self.is_labels or not values:
            return values
        if self.step is None:
            return sorted(values)
        return [
            round(min(values) + n * self.step, 9) for n in range(round((max(values) - min(values)) / self.step) + 1)
        ]

    @property
    def penalty_score(self) -> Score | None:
        if self.penalty is not None or self.is_labels:
            return self.penalty
        return min(self.values, default=None)

    def is_penalised(self, faults: Collection[str]) -> bool:
        return (
            Fault.MISSING in faults
            or Fault.WRONG_LANGUAGE in faults
            or (Fault.NO_TEXT in faults and "text" in self.needs)
            or (Fault.NO_AUDIO in faults and "audio" in self.needs)
        )


class Judging(Settings):
    """How the LLM judge is asked about one task."""

    view: str  # the name of a judge input, which chooses what the judge is shown
    instructions: Text
    audio: Literal["no", "optional", "required"] = "no"
    also_scores: list[Key] = []  # raters' dimensions that a judge which hears the audio scores for the audit
    prompt: str = ""  # a supplied prompt, which is sent in place of the one built from the instructions and levels
    prompt_file: str = ""  # becomes `prompt` when the protocol is read from a file
    options: dict[str, Any] = {}  # typed by the judge input's `Options`


class Task(Settings):
    """A kind of item: a task of Track I, or a scenario of Track II."""

    key: Key
    title: Text
    description: Text = NO_TEXT
    scorers: list[str] = []
    judge: Judging | None = None
    # Each plug-in reads its part with its own `TaskOptions`. The table stays as written, because digests cover it.
    options: dict[str, Any] = {}


class Component(Settings):
    """The mean of some dimensions. The final is the weighted sum of the components that have a weight."""

    key: Key
    title: Text
    dimensions: list[Key] = Field(min_length=1)
    weight: float | None = Field(None, ge=0)


class SideBySide(Settings):
    """The test by which raters compare all teams, on the dimensions that are scored by "side-by-side"."""

    method: Literal["preference", "cmos", "mushra"]
    items: int | None = Field(None, ge=1)  # for each pair, or for MUSHRA in all; by default every item
    allow_ties: bool = True  # preference only
    reference: bool = False  # MUSHRA only: the test set's recordings are the reference


class Protocol(Settings):
    format: Literal[1]
    name: Key
    title: Text
    description: Text = NO_TEXT
    languages: list[Language] = Field(min_length=1)
    reader: str
    aggregator: str = "weighted-means"
    decimals: int = Field(2, ge=0, le=6)  # of the final
    ratings_per_clip: int = Field(3, ge=1)
    rater_instructions: Text = NO_TEXT
    side_by_side: SideBySide | None = None
    reading: dict[str, Any] = {}  # the reader's options
    scoring: dict[str, Any] = {}  # the aggregator's options
    tasks: list[Task] = Field(min_length=1)
    dimensions: list[Dimension] = []
    components: list[Component] = []

    @property
    def is_listening_test(self) -> bool:
        """It takes plain folders of audio, in any language and on any subject."""
        return self.reader == "audio-folders"

    def task(self, key: str) -> Task:
        return {task.key: task for task in self.tasks}[key]

    def dimension(self, key: str) -> Dimension:
        return {dimension.key: dimension for dimension in self.dimensions}[key]

    def find_dimension(self, name: str) -> Dimension | None:
        """By key, alias or title, in any letter case."""
        wanted = name.strip().casefold()
        for dimension in self.dimensions:
            names = [dimension.key, *dimension.aliases, *dimension.title.root.values()]
            if wanted in (known.casefold() for known in names):
                return dimension
        return None

    def needs_of(self, task: str) -> set[str]:
        """The parts of a reply that the task's dimensions look at: "text", "audio" or both."""
        return {need for dimension in self.dimensions_of(task) for need in dimension.needs}

    def dimensions_of(self, task: str | None = None, scored_by: str | None = None) -> list[Dimension]:
        return [
            dimension
            for dimension in self.dimensions
            if (task is None or task in dimension.tasks) and scored_by in (None, dimension.scored_by)
        ]
