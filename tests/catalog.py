"""Finds the words that have no Chinese yet. `python -m tests.catalog [PATH...]` prints them as entries to fill in."""

import io
import os
import sys
from pathlib import Path

import django
import polib
from babel.messages.extract import DEFAULT_KEYWORDS, extract
from django.utils.translation.template import templatize

ROOT = Path(__file__).parent.parent
SOURCES = ("challenge", "annotation", "judging", "scoring", "humdial", "templates")
KEYWORDS = {
    **DEFAULT_KEYWORDS,
    **dict.fromkeys(["gettext_lazy", "gettext_noop", "Message", "InputError", "error", "warning"]),
    "ngettext_lazy": (1, 2),
    "pgettext_lazy": ((1, "c"), 2),
}


def _python_of(path):
    text = path.read_text(encoding="utf-8")
    if path.suffix != ".py":
        return "\n".join(line.strip() for line in templatize(text).replace(" u'", " '").splitlines())
    return text.replace("logger.warning(", "log(").replace("logger.error(", "log(")


def used_messages(paths=SOURCES):
    """{(context, message): (plural, place)}, leaving out what only the command line prints."""
    found = {}
    for start in (ROOT / path for path in paths):
        for path in sorted(start.rglob("*")) if start.is_dir() else [start]:
            if path.suffix not in (".py", ".html", ".svg", ".txt") or {"commands", "migrations"} & set(path.parts):
                continue
            for line, message, _, context in extract("python", io.BytesIO(_python_of(path).encode()), KEYWORDS):
                singular, plural = message if isinstance(message, tuple) else (message, None)
                found.setdefault((context, singular), (plural, f"{path.relative_to(ROOT)}:{line}"))
    return found


def catalogue_entries():
    return [(path, entry) for path in sorted(ROOT.glob("locale/zh_Hans/*.po")) for entry in polib.pofile(str(path))]


def missing_messages(paths=SOURCES):
    known = {(entry.msgctxt, entry.msgid) for _, entry in catalogue_entries() if entry.translated()}
    return {key: value for key, value in used_messages(paths).items() if key not in known}


if __name__ == "__main__":
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "tests.settings")
    django.setup()
    for (context, message), (plural, _) in missing_messages(sys.argv[1:] or SOURCES).items():
        extra = {"msgid_plural": plural, "msgstr_plural": {0: ""}} if plural else {}
        print(polib.POEntry(msgctxt=context, msgid=message, **extra).__unicode__(wrapwidth=0))
