"""Finds the words that have no Chinese yet. `python -m tests.catalog [PATH...]` prints them as entries to fill in.

`python -m tests.catalog --release` adds today's messages to the list of released ones.
"""

import ast
import io
import json
import os
import re
import sys
from functools import cache
from pathlib import Path

import django
import polib
from babel.messages.extract import DEFAULT_KEYWORDS, extract
from django.utils.translation.template import templatize

from challenge.common.message_codes import code_of, first_wording

ROOT = Path(__file__).parent.parent
RELEASED = Path(__file__).parent / "challenge" / "common" / "released_messages.json"
SOURCES = ("challenge", "annotation", "judging", "driving", "authoring", "scoring", "humdial", "templates")
KEYWORDS = {
    **DEFAULT_KEYWORDS,
    **dict.fromkeys(["gettext_lazy", "gettext_noop"]),
    "ngettext_lazy": (1, 2),
    "pgettext_lazy": ((1, "c"), 2),
}
_MARK = re.compile(rf"\b({'|'.join(KEYWORDS)})\b")


def _files(paths):
    for start in (ROOT / path for path in paths):
        for path in sorted(start.rglob("*")) if start.is_dir() else [start]:
            if path.suffix in (".py", ".html", ".svg", ".txt") and not {"commands", "migrations"} & set(path.parts):
                yield path


@cache
def _syntax(path):
    """The classes and the calls of a Python file."""
    nodes = list(ast.walk(ast.parse(path.read_text(encoding="utf-8"))))
    return [[node for node in nodes if isinstance(node, kind)] for kind in (ast.ClassDef, ast.Call)]


def _name(node):
    return getattr(node, "id", None) or getattr(node, "attr", None)


@cache
def _input_errors():
    """The names of InputError and of all its subclasses."""
    classes = [node for path in _files(SOURCES) if path.suffix == ".py" for node in _syntax(path)[0]]
    names = {"InputError"}
    while more := {node.name for node in classes if names & set(map(_name, node.bases))} - names:
        names |= more
    return names


@cache
def message_templates(paths=SOURCES):
    """{template: place} of all that can be stored: each Message, InputError and problem of a report."""
    found, makers = {}, {"Message", "error", "warning", *_input_errors()}
    for path in (path for path in _files(paths) if path.suffix == ".py"):
        classes, calls = _syntax(path)
        in_errors = {node for each in classes if each.name in makers for node in ast.walk(each)}
        for call in calls:
            name, owner = _name(call.func), _name(getattr(call.func, "value", None))
            is_maker = (name in makers and owner != "logger") or (name == "__init__" and call in in_errors)
            if is_maker and call.args and isinstance(call.args[0], ast.Constant) and call.args[0].value:
                found.setdefault(call.args[0].value, f"{path.relative_to(ROOT)}:{call.lineno}")
    return found


def _python_of(path):
    text = path.read_text(encoding="utf-8")
    if path.suffix != ".py":
        return "\n".join(line.strip() for line in templatize(text).replace(" u'", " '").splitlines())
    return text


@cache
def _marked_in(path):
    """What Babel finds in a file. It reads slowly, so it is spared the files that name none of its functions."""
    code = _python_of(path)
    return list(extract("python", io.BytesIO(code.encode()), KEYWORDS)) if _MARK.search(code) else []


def used_messages(paths=SOURCES):
    """{(context, message): (plural, place)}, leaving out what only the command line prints."""
    found = {(None, template): (None, place) for template, place in message_templates(paths).items()}
    for path in _files(paths):
        for line, message, _, context in _marked_in(path):
            singular, plural = message if isinstance(message, tuple) else (message, None)
            found.setdefault((context, singular), (plural, f"{path.relative_to(ROOT)}:{line}"))
    return found


def released_messages():
    """{code: first wording} of every message that a released version may have stored."""
    return json.loads(RELEASED.read_text(encoding="utf-8"))


def record_release():
    messages = {code_of(template): first_wording(template) for template in message_templates()} | released_messages()
    RELEASED.write_text(json.dumps(messages, ensure_ascii=False, indent=0, sort_keys=True) + "\n", encoding="utf-8")


def catalogue_entries():
    return [(path, entry) for path in sorted(ROOT.glob("locale/zh_Hans/*.po")) for entry in polib.pofile(str(path))]


def missing_messages(paths=SOURCES):
    known = {(entry.msgctxt, entry.msgid) for _, entry in catalogue_entries() if entry.translated()}
    return {key: value for key, value in used_messages(tuple(paths)).items() if key not in known}


if __name__ == "__main__" and sys.argv[1:] == ["--release"]:
    record_release()
elif __name__ == "__main__":
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "tests.settings")
    django.setup()
    for (context, message), (plural, _) in missing_messages(sys.argv[1:] or SOURCES).items():
        extra = {"msgid_plural": plural, "msgstr_plural": {0: ""}} if plural else {}
        print(polib.POEntry(msgctxt=context, msgid=message, **extra).__unicode__(wrapwidth=0))
