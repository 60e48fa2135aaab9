"""The JSON Lines that the HumDial organisers' scripts write for Track I and EIBench."""

import json
from collections.abc import Iterator
from typing import Any

from challenge.common.problems import Report
from challenge.common.text import json_records, with_plain_keys
from challenge.protocol import Protocol
from judging.domain.verdict_files.formats import FileVerdict
from judging.llm.parsing import read_reasons

VERDICT_KEYS = ("scores", "eval_result", "error", "evaluated")


def looks_like_script_output(text: str) -> bool:
    """A folder of results also holds summaries, and often the submission itself."""
    folded = text.casefold()
    return "dialogue_id" in folded and any(f'"{key}"' in folded for key in VERDICT_KEYS)


def read_script_output(text: str, name: str, protocol: Protocol, report: Report) -> Iterator[FileVerdict]:
    records = [(line, with_plain_keys(record)) for line, record in json_records(text, name, report)]
    summaries = [record["final_scores"] for _, record in records if isinstance(record.get("final_scores"), dict)]
    model = str(summaries[-1].get("model") or "")[:200] if summaries else ""
    # A failed line has no scores to tell its task, but a file holds one task.
    tasks = {task for _, record in records for task in _tasks_of(_scores_of(record), protocol)}
    for line, record in records:
        key = record.get("dialogue_id")
        if key is None and "final_scores" in record:
            continue
        if not isinstance(key, str | int) or isinstance(key, bool):
            report.error("This line has no dialogue_id.", file=name, line=line)
            continue
        failed = record.get("evaluated") is False or (bool(record.get("error")) and not _scores_of(record))
        if not failed and not _scores_of(record):
            report.error("This line has neither scores nor an error.", file=name, line=line)
            continue
        result = record["eval_result"] if isinstance(record.get("eval_result"), dict) else {}
        yield FileVerdict(
            file=name,
            line=line,
            item_key=str(key).strip(),
            scores={} if failed else _scores_of(record),
            task=next(iter(tasks)) if failed and len(tasks) == 1 else None,
            reasons=read_reasons(result, protocol.dimensions),
            comment=str(result.get("overall_comment") or ""),
            error=str(record.get("error") or record.get("reason") or "")[:500] if failed else "",
            model=model,
            raw=json.dumps(record, ensure_ascii=False),
        )


def _scores_of(record: dict[str, Any]) -> dict[str, Any]:
    result = record.get("eval_result")
    scores = record.get("scores") or (result.get("scores") if isinstance(result, dict) else None)
    return scores if isinstance(scores, dict) else {}


def _tasks_of(scores: dict[str, Any], protocol: Protocol) -> set[str]:
    return {task for name in scores if (dimension := protocol.find_dimension(name)) for task in dimension.tasks}
