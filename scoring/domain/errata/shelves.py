"""Finding the evidence that saw what a correction changes, and putting it where it does not count.

It moves to a copy of its response that is in no submission. Everything then treats it as the evidence of a replaced
reply, and the response itself is due again. Undo moves it back.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

from django.db.models import Q

from annotation.domain.blinding.cards import conversation_of
from annotation.domain.examples import restore_examples, retire_examples
from annotation.models import Clip
from challenge.common.text import digest_of
from challenge.models import Erratum, Item, Response
from challenge.protocol import Protocol
from judging.domain.exhibits import build_exhibit
from judging.llm.exhibits import Exhibit, NotReady
from judging.models import Measurement, PairVerdict, Verdict


@dataclass
class Outdated:
    measured: set[int] = field(default_factory=set)  # responses whose measurements are
    judged: set[int] = field(default_factory=set)  # responses whose verdicts are, overrulings included
    clips: set[int] = field(default_factory=set)


def find_outdated(protocol: Protocol, old: Item, new: Item, *, is_measured: bool) -> Outdated:
    """Compares what the judge and the raters are shown of the two, so that no list of who sees what can go stale."""
    outdated = Outdated()
    for response in old.responses.filter(shelf=None):
        if is_measured and protocol.task(old.task).scorers:
            outdated.measured.add(response.pk)
        if response.pk in outdated.measured or _judge_sees_a_change(protocol, response, old, new):
            outdated.judged.add(response.pk)
    clips = Clip.objects.filter(item=old, response__shelf=None).select_related("study__challenge", "response")
    for clip in clips:
        shown = []
        for clip.item in (old, new):
            shown.append(conversation_of(clip.study, clip))
        if shown[0] != shown[1]:
            outdated.clips.add(clip.lead_id or clip.pk)
    return outdated


def _judge_sees_a_change(protocol: Protocol, response: Response, old: Item, new: Item) -> bool:
    def exhibits() -> Iterator[Exhibit | None]:
        for response.item in (old, new):
            yield build_exhibit(protocol, response, fallback="dialogue")

    try:
        before, after = exhibits()
    except NotReady:  # Its verdicts were made elsewhere, from we know not what.
        return True
    return before != after


def shelve(erratum: Erratum, outdated: Outdated) -> list[int]:
    """Gives the example clips that it retired."""
    clips = Clip.objects.filter(Q(pk__in=outdated.clips) | Q(lead__in=outdated.clips))
    examples = retire_examples(clips)
    by_response = defaultdict(list)
    for clip, key in clips.values_list("pk", "response"):
        by_response[key].append(clip)
    for response in Response.objects.filter(pk__in={*outdated.measured, *outdated.judged, *by_response}):
        key = response.pk
        response.pk, response.current = None, False
        response.digest = digest_of([response.digest, erratum.pk, erratum.undone_at is None])
        response.save(force_insert=True)
        erratum.shelves.create(response_id=key, copy=response)
        Clip.objects.filter(pk__in=by_response[key]).update(response=response)
        if key in outdated.measured:
            Measurement.objects.filter(response=key).update(response=response)
        if key in outdated.judged:
            _move_verdicts(key, response.pk)
    return examples


def swap_back(erratum: Erratum, outdated: Outdated) -> None:
    """Shelves what was gathered under the correction, and brings back what it had shelved."""
    shelves = list(erratum.shelves.all())
    for shelf in shelves:  # What comes back needs its place, even if a change of protocol has since hidden the field.
        if Measurement.objects.filter(response=shelf.copy_id).exists():
            outdated.measured.add(shelf.response_id)
        rivals = Clip.objects.filter(response=shelf.response_id, study__in=shelf.copy.clips.values("study"))
        outdated.clips.update(lead or key for key, lead in rivals.values_list("pk", "lead"))
    shelve(erratum, outdated)
    for shelf in shelves:
        for model in (Measurement, Clip):
            model.objects.filter(response=shelf.copy_id).update(response=shelf.response_id)
        _move_verdicts(shelf.copy_id, shelf.response_id)
    restore_examples(erratum.retired_examples)


def _move_verdicts(source: int, target: int) -> None:
    Verdict.objects.filter(response=source).update(response=target)
    PairVerdict.objects.filter(first=source).update(first=target)
    PairVerdict.objects.filter(second=source).update(second=target)
