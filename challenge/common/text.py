"""Text, JSON and JSON Lines as people save them."""

import codecs
import hashlib
import json
import math
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from challenge.common import limits
from challenge.common.problems import InputError, Report

_MARKS = {
    codecs.BOM_UTF8: "utf-8",
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}
_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")  # PostgreSQL takes neither NUL nor half a surrogate pair
_BETWEEN_RECORDS = re.compile(r"[\s,\ufeff\x1a]*")
_COMMON_CHINESE = re.compile("[\u3000-\u303f\u4e00-\u9fff\uff00-\uffef]{2}")


def decode_text(data: bytes, file: str = "") -> str:
    """Reads UTF-8, UTF-16, GBK or Windows-1252, and gives every line a plain newline.

    No library chooses the encoding, because charset-normalizer refuses or garbles tables with only a few Chinese names.
    """
    for encoding in _likely_encodings(data):
        try:
            text = data.decode(encoding)
        except UnicodeDecodeError:
            continue
        if "\0" in text or (encoding == "gb18030" and _is_western(data, text)):
            continue
        return text.lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    raise InputError("This is not text in UTF-8, UTF-16 or GBK. Save it as UTF-8.", file=file, line=_bad_line(data))


def _likely_encodings(data: bytes) -> list[str]:
    for mark, encoding in _MARKS.items():
        if data.startswith(mark):
            return [encoding]
    if len(data) > 1 and 0 in data[:2]:
        return ["utf-16-le" if data[0] else "utf-16-be"]
    # Damaged UTF-8 would come out as nonsense in another encoding, so it is refused instead.
    lenient = data.decode("utf-8", "replace")
    broken = lenient.count("\ufffd")
    if len(lenient) - len(lenient.encode("ascii", "ignore")) - broken > 3 * broken:
        return ["utf-8"]
    return ["utf-8", "gb18030", "cp1252"]


def _is_western(data: bytes, as_gbk: str) -> bool:
    """An accented letter and the plain one after it pass for a rare GBK character.

    Real Chinese comes in runs of characters, and both bytes of a common one lie outside ASCII.
    """
    if _COMMON_CHINESE.search(as_gbk) and re.search(rb"[\x80-\xff]{2}", data):
        return False
    return bool(re.search(rb"(?<![\x80-\xff])[\x80-\xff][\x00-\x7f]", data))


def _bad_line(data: bytes) -> int | None:
    """Where the bytes stop being UTF-8 text. A NUL is what appending UTF-16 leaves, as PowerShell's >> does."""
    text, nul, _ = data.partition(b"\0")
    try:
        text.decode("utf-8")
    except UnicodeDecodeError as error:
        return text.count(b"\n", 0, error.start) + 1
    return text.count(b"\n") + 1 if nul else None


def refuse_large_text(size: int, file: str) -> None:
    if size > limits.TEXT_FILE_BYTES:
        raise InputError(
            "A text file may be at most %(limit)s MB.", file=file, limit=limits.TEXT_FILE_BYTES // limits.MB
        )


def read_text_file(path: Path) -> str:
    try:
        refuse_large_text(path.stat().st_size, str(path))
        return decode_text(path.read_bytes(), str(path))
    except OSError as error:
        raise InputError("This file cannot be read: %(detail)s.", file=str(path), detail=error.strerror) from None


def count_json_values(text: str) -> int:
    """The most values that the text can hold, found without parsing it."""
    return sum(map(text.count, ",[{"))


def refuse_many_values(count: int, file: str, most: int = 0) -> None:
    if count > (most := most or limits.JSON_VALUES):
        raise InputError("JSON may hold at most %(limit)s values.", file=file, limit=f"{most:,}")


def parse_json(text: str, file: str = "") -> Any:
    if not text.strip():
        raise InputError("The file is empty.", file=file)
    refuse_many_values(count_json_values(text), file)
    value, end = _value_at(text, len(text) - len(text.lstrip()), file)
    if text[end:].strip("\x1a \t\n"):
        raise InputError("More text follows the JSON value.", file=file, line=text.count("\n", 0, end) + 1)
    return value


def json_records(text: str, file: str, report: Report, most_values: int = 0) -> Iterator[tuple[int, dict[str, Any]]]:
    """The objects of JSON Lines, or of one JSON list, each with its line. Broken ones go to the report."""
    refuse_many_values(count_json_values(text), file, most_values)
    position, line = 0, 1
    if text.lstrip().startswith("[") and text.rstrip().endswith("]"):
        text = text.rstrip()[:-1].replace("[", " ", 1)
    while (start := _BETWEEN_RECORDS.match(text, position).end()) < len(text):  # type: ignore[union-attr]
        line += text.count("\n", position, start)
        try:
            value, position = _value_at(text, start, file)
        except InputError as error:
            report.error(error.message.template, file=file, line=line, **error.message.params)
            following = text.find("\n{", start)
            position = following if following >= 0 else len(text)
        else:
            if isinstance(value, dict):
                yield line, value
            else:
                report.error("Each line must be a JSON object.", file=file, line=line)
        line += text.count("\n", start, position)


def _value_at(text: str, start: int, file: str) -> tuple[Any, int]:
    try:
        value, end = json.JSONDecoder().raw_decode(text, start)
        return _storable(value, limits.JSON_DEPTH), end
    except json.JSONDecodeError as error:
        detail = re.sub("( starting)? at$", "", error.msg)  # The place that would follow is given as the line.
        raise InputError("This is not valid JSON: %(detail)s.", file=file, line=error.lineno, detail=detail) from None
    except RecursionError:
        raise InputError("JSON may be nested at most %(limit)s deep.", file=file, limit=limits.JSON_DEPTH) from None
    except ValueError:
        raise InputError("A number here has too many digits.", file=file) from None


def _storable(value: Any, depth: int) -> Any:
    if isinstance(value, str):
        return storable_text(value)
    if isinstance(value, float) and not math.isfinite(value):
        return None
    if isinstance(value, list | dict) and depth == 0:
        raise RecursionError
    if isinstance(value, list):
        return [_storable(part, depth - 1) for part in value]
    if isinstance(value, dict):
        return {storable_text(key): _storable(part, depth - 1) for key, part in value.items()}
    return value


def with_plain_keys(value: Any) -> Any:
    """An object with its own keys trimmed and in lower case, so that `Text` is not taken for an unknown key."""
    return {key.strip().lower(): part for key, part in value.items()} if isinstance(value, dict) else value


def storable_text(text: str) -> str:
    return _UNSTORABLE.sub("\ufffd", text)


def digest_of(value: Any) -> str:
    """A hash of any JSON value that does not depend on the order of keys."""
    return hashlib.sha256(json.dumps(value, sort_keys=True, separators=(",", ":")).encode()).hexdigest()
