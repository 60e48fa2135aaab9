"""The label files that the organisers' scripts write, for `humdial import verdicts`."""

import re
from collections.abc import Iterator
from pathlib import PurePosixPath

from challenge.common.problems import Report
from challenge.common.text import json_records, with_plain_keys
from challenge.protocol import Protocol
from challenge.readers.duplex.layout import Layout
from judging.domain.verdict_files.formats import FileVerdict

_NAME = re.compile(r".*content_tags\.jsonl?", re.IGNORECASE)


class ContentTags:
    """`<Scenario>_content_tags.jsonl`: lines of {"key": "<Scenario>_<id>", "behaviour": ["C_RESPOND"]}."""

    def matches(self, name: str) -> bool:
        return bool(_NAME.fullmatch(PurePosixPath(name).name))

    def read(self, text: str, name: str, protocol: Protocol, report: Report) -> Iterator[FileVerdict]:
        layout, path = Layout(protocol), PurePosixPath(name)
        for line, written in json_records(text, name, report):
            record = with_plain_keys(written)
            key = record.get("key")
            task, item_key = _split_key(key, layout) if isinstance(key, str) else (None, "")
            labels = record.get("behaviour", record.get("behavior"))
            labels = [labels] if isinstance(labels, str) else labels
            if task is None:
                report.error("“key” must be a scenario and an item's id, like ask_0001_0002.", file=name, line=line)
            elif not protocol.dimensions_of(task, "judge"):
                report.warning("This scenario is scored by timing, so the label is not used.", file=name, line=line)
            elif not isinstance(labels, list) or not all(isinstance(label, str) for label in labels):
                report.error("“behaviour” must be a list with one label.", file=name, line=line)
            else:
                found = list(dict.fromkeys(label.strip().upper() for label in labels))
                if len(found) > 1:
                    report.warning("This line has several labels. The first counts.", file=name, line=line)
                scores = {"behaviour": found[0]} if found else {}
                yield FileVerdict(name, line, item_key, scores, task, layout.language_of(path.parts[:-1]))


def _split_key(key: str, layout: Layout) -> tuple[str | None, str]:
    """Both a scenario's name and an id may hold underscores, so each is tried as the place to cut."""
    for cut in re.finditer("_", key[:200]):
        if task := layout.scenario_named(key[: cut.start()]):
            return task, key[cut.end() :].strip()
    return None, ""
