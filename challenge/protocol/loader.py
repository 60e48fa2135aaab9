"""Loads and checks a protocol, from a built-in name or a TOML file."""

import re
import tomllib
from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path

import tomlkit
from pydantic import ValidationError

from challenge.common.problems import InputError, Message, Problem
from challenge.common.text import read_text_file
from challenge.protocol.checks import find_mistakes
from challenge.protocol.prompts import inline_prompt_files
from challenge.protocol.schema import Protocol
from challenge.protocol.validation_messages import Mistake, describe_validation

BUILT_IN = Path(__file__).parent / "builtin"


def builtin_protocols() -> list[str]:
    return sorted(path.stem for path in BUILT_IN.glob("*.toml"))


def read_protocol_source(name_or_path: str) -> str:
    """The TOML text of a built-in protocol, or of a file on this machine. Not for names that come from a browser."""
    if name_or_path in builtin_protocols():
        return read_text_file(BUILT_IN / f"{name_or_path}.toml")
    if not Path(name_or_path).is_file():
        raise InputError(
            "“%(name)s” is neither a TOML file nor a built-in protocol (%(known)s).",
            name=name_or_path,
            known=", ".join(builtin_protocols()),
        )
    return inline_prompt_files(read_text_file(Path(name_or_path)), Path(name_or_path))


def write_languages(source: str, languages: Iterable[str]) -> str:
    """A protocol's TOML with these languages in place of its own."""
    document = tomlkit.parse(source)
    document["languages"] = list(languages)
    return tomlkit.dumps(document)


def load_protocol(name_or_path: str) -> Protocol:
    return parse_protocol(read_protocol_source(name_or_path), name_or_path)


@lru_cache(maxsize=64)
def parse_protocol(source: str, file: str = "", *, check: bool = True) -> Protocol:
    """Pass `check=False` for a text that was checked when it was stored. Then no plug-in is imported."""
    try:
        protocol = Protocol.model_validate(tomllib.loads(source))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        found = re.search(r"at line (\d+)", str(error))
        line = int(found[1]) if found else None
        raise InputError("This is not valid TOML: %(detail)s", file=file, line=line, detail=str(error)) from None
    except ValidationError as error:
        raise _refusal(describe_validation(error), file) from None
    if check and (mistakes := list(find_mistakes(protocol))):
        raise _refusal(mistakes, file)
    return protocol


def _refusal(mistakes: Iterable[Mistake], file: str) -> InputError:
    return InputError.of(
        Problem("error", Message("%(key)s: %(cause)s.", key=key, cause=cause), file) for key, cause in mistakes
    )
