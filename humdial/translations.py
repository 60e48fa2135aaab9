"""Compiles each language's catalogues, one to a feature, into the single file that Django reads. Needs no gettext."""

import hashlib
import secrets
from pathlib import Path

import polib


def compile_catalogues(source: Path, cache: Path) -> Path:
    """Returns a folder for LOCALE_PATHS, named by the catalogues' content so that it is never stale."""
    catalogues = sorted(source.glob("*/*.po"))
    folder = cache / hashlib.sha256(b"".join(path.read_bytes() for path in catalogues)).hexdigest()[:16]
    for language in {path.parent for path in catalogues}:
        target = folder / language.name / "LC_MESSAGES" / "django.mo"
        if not target.exists():
            _merge([path for path in catalogues if path.parent == language], target)
    return folder


def _merge(catalogues: list[Path], target: Path) -> None:
    entries = {}
    merged = polib.POFile()
    for path in catalogues:
        catalogue = polib.pofile(str(path), encoding="utf-8")
        merged.metadata.update(catalogue.metadata)
        entries.update({(entry.msgctxt, entry.msgid): entry for entry in catalogue.translated_entries()})
    merged.metadata["Content-Type"] = "text/plain; charset=UTF-8"
    merged.extend(entries.values())
    target.parent.mkdir(parents=True, exist_ok=True)
    draft = target.with_suffix(f".{secrets.token_hex(4)}")
    draft.write_bytes(merged.to_binary())
    draft.replace(target)
