"""Bodies that the fuzzed event accepts, for the operations that would refuse nearly every made-up one."""

from pathlib import Path
from typing import Any

from annotation.models import Clip
from challenge.models import Challenge
from challenge.models.log import name_item


def valid_bodies(challenge: Challenge, ids: dict[str, Any], corpus: Path, url: str) -> dict[str, dict[str, Any]]:
    """By the end of the path to which they are posted."""
    teams = list(challenge.teams.values_list("pk", flat=True))
    clip = Clip.objects.get(pk=ids["clips"])
    scores = {dimension.key: 5 for dimension in challenge.protocol.dimensions_of("task1", "judge")}
    item = name_item(challenge.items.filter(task="task2").latest("pk"))
    members = [{"name": "Wang Fang", "email": "wang.fang@example.org"}]
    application = {"name": "Echo", "affiliation": "A laboratory", "tracks": ["Emotion"], "members": members}
    package = {"path": str(corpus / "submissions" / "Aurora.zip")}
    return {
        "/judges/": {"name": "Another", "url": url, "model": "local"},
        "v1/systems/": {"name": "Another", "kind": "chat", "url": url, "model": "local"},
        "/sign-up/": {**application, "accept_rules": True},
        "/registrations/import/": {"teams": [{**application, "name": "Fir"}]},
        "{number}/overrule/": {"answer": "Agreed.", "scores": scores},
        "{id}/overrule/": {"reason": "Too low.", "scores": scores},
        "/errata/correct/": {"reason": "A slip.", "item": item, "values": {"turns.1.text": "Hello."}},
        "/example-clips/": {"clip": clip.pk, "expected": dict.fromkeys(clip.dimensions, 5)},
        "/kits/": {"raters": [ids["raters"]], "clips_each": 1},
        "/protocol/preview/": {"protocol_source": challenge.protocol_source},
        "/studies/": {"dimensions": ["task3_d1"], "clips_per_team": 2},
        "/studies/side-by-side/": {"method": "cmos", "teams": teams[:2], "items": 2},
        "/crowds/": {"study": ids["preferences"]},
        "/submissions/": {**package, "team": teams[0]},
        "/ratings/": package,
        "/verdicts/": {**package, "team": teams[0]},
    }
