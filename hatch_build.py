"""The build hook that compiles the translations. In a checkout, `python hatch_build.py` compiles them too."""

import os
from pathlib import Path
from typing import Any

from babel.messages.mofile import write_mo
from babel.messages.pofile import read_po
from hatchling.builders.hooks.plugin.interface import BuildHookInterface

LOCALE = Path(__file__).parent / "locale"


class TranslationsHook(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        compile_catalogues()


def compile_catalogues() -> None:
    """Merges each language's catalogues into the one file that Django reads."""
    for language in {path.parent for path in LOCALE.glob("*/*.po")}:
        merged, *others = (
            read_po(path.read_text(encoding="utf-8").split("\n"), abort_invalid=True)
            for path in sorted(language.glob("*.po"))
        )
        for catalogue in others:
            for message in filter(lambda message: message.id, catalogue):  # The header has no id.
                merged[message.id] = message
        (language / "LC_MESSAGES").mkdir(exist_ok=True)
        written = language / "LC_MESSAGES" / f"{os.getpid()}.mo"
        with written.open("wb") as file:
            write_mo(file, merged)
        written.replace(written.with_stem("django"))  # Another process may be reading it.


if __name__ == "__main__":
    compile_catalogues()
