"""The verdicts that Full-Duplex-Bench's own scripts leave in each sample's folder, for `import verdicts`."""

from collections.abc import Iterator
from pathlib import PurePosixPath

from challenge.common.problems import Report
from challenge.common.text import parse_json, with_plain_keys
from challenge.protocol import Protocol
from judging.domain.verdict_files.formats import FileVerdict


class SampleVerdicts:
    def matches(self, name: str) -> bool:
        return PurePosixPath(name).name.lower() in ("rating.json", "content_tag.json")

    def read(self, text: str, name: str, protocol: Protocol, report: Report) -> Iterator[FileVerdict]:
        verdict = with_plain_keys(parse_json(text, name))
        key = "/".join(PurePosixPath(name).parent.parts[-2:])
        if isinstance(verdict, dict) and "rating" in verdict:
            reasons = {"relevance": str(verdict.get("analysis", ""))}
            yield FileVerdict(name, None, key, {"relevance": verdict["rating"]}, reasons=reasons, raw=text)
        elif isinstance(verdict, dict) and (labels := verdict.get("behaviour")):
            label = labels[0] if isinstance(labels, list) else labels
            reasons = {"behaviour": str(verdict.get("reason", ""))}
            yield FileVerdict(name, None, key, {"behaviour": label}, reasons=reasons, raw=text)
        else:
            report.error("This file has neither a “rating” nor a “behaviour”.", file=name)
