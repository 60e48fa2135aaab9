"""The `[reading]` table of a protocol that uses this reader."""

from typing import Self

from pydantic import Field, model_validator

from challenge.protocol import Settings


class ScenarioShape(Settings):
    """What a scenario's recordings look like. Annotations name no speakers, so roles follow from position."""

    folders: list[str] = []  # names of its folder, besides the task's key
    segments: int = Field(2, ge=1)
    event_segment: int | None = Field(None, ge=0)  # without it, the event is the longest pause between words
    has_clean: bool = True

    @model_validator(mode="after")
    def _event_is_a_segment(self) -> Self:
        if self.event_segment is not None and self.event_segment >= self.segments:
            raise ValueError("event_segment counts from 0, so it must be less than segments")
        return self


class DuplexOptions(Settings):
    length_tolerance: float = Field(0.05, ge=0)  # seconds by which an output may differ from its input
    language_names: dict[str, list[str]] = {}  # words that mark a language in a folder's name, besides its code
    scenarios: dict[str, ScenarioShape] = {}

    def shape(self, task: str) -> ScenarioShape:
        return self.scenarios.get(task) or ScenarioShape(event_segment=1)
