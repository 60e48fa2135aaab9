"""Messages for users. Template and values stay apart, so that a worker can store one and a page translate it."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, Literal, Self

from challenge.common.message_codes import code_of, current_wording

Severity = Literal["error", "warning"]
Translate = Callable[[str], str]


class Message:
    """An English template with %(name)s places, and values that are JSON, other messages, or lists of messages."""

    def __init__(self, template: str, /, **params: Any) -> None:
        self.template = template
        self.params = params

    @property
    def code(self) -> str:
        return code_of(self.template)

    def render(self, translate: Translate = str) -> str:
        values = {name: _rendered(value, translate) for name, value in self.params.items()}
        return translate(self.template) % values if values else translate(self.template)

    def to_json(self) -> dict[str, Any]:
        params = {name: _stored(value) for name, value in self.params.items()}
        return {"code": self.code, "template": self.template, "params": params}

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> Self:
        """The message comes back in today's wording. Version 0.1.0 stored no code, so it follows from the template."""
        template = current_wording(data.get("code") or code_of(data["template"]), data["template"])
        return cls(template, **{name: _loaded(value) for name, value in data["params"].items()})

    def __str__(self) -> str:
        return self.render()

    def __repr__(self) -> str:
        return f"Message({self.render()!r})"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Message) and self.to_json() == other.to_json()

    def __hash__(self) -> int:
        plain = frozenset(value for value in self.params.values() if isinstance(value, str | int | float))
        return hash((self.template, plain))


def _rendered(value: Any, translate: Translate) -> Any:
    if isinstance(value, list) and all(isinstance(each, Message) for each in value):
        return "\n".join(each.render(translate) for each in value)
    return value.render(translate) if isinstance(value, Message) else value


def _stored(value: Any) -> Any:
    if isinstance(value, list):
        return [_stored(each) for each in value]
    return value.to_json() if isinstance(value, Message) else value


def _loaded(value: Any) -> Any:
    if isinstance(value, list):
        return [_loaded(each) for each in value]
    return Message.from_json(value) if isinstance(value, dict) and "template" in value else value


@dataclass(frozen=True)
class Problem:
    severity: Severity
    message: Message
    file: str = ""
    line: int | None = None

    @property
    def place(self) -> str:
        return self.describe_place()

    def describe_place(self, translate: Translate = str) -> str:
        """Text that was typed into a form has line numbers, but no file name."""
        if self.line and not self.file:
            return Message("Line %(line)s", line=self.line).render(translate)
        return f"{self.file}:{self.line}" if self.line else self.file

    def render(self, translate: Translate = str) -> str:
        place, text = self.describe_place(translate), self.message.render(translate)
        return f"{place}: {text}" if place else text

    def to_json(self) -> dict[str, Any]:
        return {"severity": self.severity, "message": self.message.to_json(), "file": self.file, "line": self.line}

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> Self:
        return cls(data["severity"], Message.from_json(data["message"]), data["file"], data["line"])

    def __str__(self) -> str:
        return self.render()


class InputError(Exception):
    """A user's mistake: pages, the API and the command line show it, with no traceback."""

    def __init__(self, template: str, /, *, file: str = "", line: int | None = None, **params: Any) -> None:
        super().__init__(template)
        self.problems = [Problem("error", Message(template, **params), file, line)]

    @classmethod
    def of(cls, problems: Iterable[Problem]) -> Self:
        error = cls("")
        error.problems = list(problems)
        return error

    @property
    def message(self) -> Message:
        return self.problems[0].message

    def render(self, translate: Translate = str) -> str:
        return "\n".join(problem.render(translate) for problem in self.problems)

    def __str__(self) -> str:
        return self.render()


@dataclass
class Report:
    """Every problem of one input, so that the user can mend them all at once."""

    problems: list[Problem] = field(default_factory=list)

    MAX_ERRORS = 1000
    MAX_WARNINGS = 25_000

    def __post_init__(self) -> None:
        self.errors = [problem for problem in self.problems if problem.severity == "error"]

    @property
    def warnings(self) -> list[Problem]:
        return [problem for problem in self.problems if problem.severity == "warning"]

    def error(self, template: str, /, *, file: str = "", line: int | None = None, **params: Any) -> None:
        self.add([Problem("error", Message(template, **params), file, line)])
        self._stop_past_limit()

    def warning(self, template: str, /, *, file: str = "", line: int | None = None, **params: Any) -> None:
        count = len(self.problems) - len(self.errors)
        if count < self.MAX_WARNINGS:
            self.add([Problem("warning", Message(template, **params), file, line)])
        elif count == self.MAX_WARNINGS:
            self.add([Problem("warning", Message("Only the first %(count)s warnings are listed.", count=count))])

    @contextmanager
    def catching(self) -> Iterator[None]:
        """An InputError ends the block and is reported, so that reading goes on with the next file."""
        try:
            yield
        except InputError as error:
            self.add(error.problems)
            self._stop_past_limit()

    def _stop_past_limit(self) -> None:
        if len(self.errors) >= self.MAX_ERRORS:
            raise InputError(
                "Reading stopped after %(count)s errors.", file=self.errors[-1].file, count=self.MAX_ERRORS
            )

    def add(self, problems: Iterable[Problem]) -> None:
        for problem in problems:
            self.problems.append(problem)
            if problem.severity == "error":
                self.errors.append(problem)

    def raise_errors(self) -> None:
        if self.errors:
            raise InputError.of(self.errors)

    def to_json(self) -> list[dict[str, Any]]:
        return [problem.to_json() for problem in [*self.errors, *self.warnings]]

    @classmethod
    def from_json(cls, data: list[dict[str, Any]]) -> Self:
        return cls([Problem.from_json(problem) for problem in data])
