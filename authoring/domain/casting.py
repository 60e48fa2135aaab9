"""Who speaks which part. An actor has the script's language and split, and at most one part in it."""

from collections import Counter, defaultdict
from collections.abc import Iterable

from django.db import transaction
from django.db.models import Count, Exists, F, OuterRef, QuerySet, Subquery

from authoring.domain.actors import active_actors, actors_in_both_splits
from authoring.models import Actor, Casting, Line, Script, Take
from challenge.common.problems import InputError, Message
from challenge.models import Challenge, User
from challenge.models.log import log_action
from challenge.storage.consistency import lock


def _fitting_castings() -> QuerySet[Casting]:
    """A script can be edited after it is cast, so the rule is checked whenever castings are read."""
    spoken = Line.objects.filter(script=OuterRef("script"), speaker=OuterRef("speaker"))
    return Casting.objects.filter(
        Exists(spoken), actor__language=F("script__language"), actor__split=F("script__split")
    )


def cast_lines(challenge: Challenge) -> QuerySet[Line]:
    """The lines of the approved scripts. Each has an `actor_id`, which is None while its part is not cast."""
    casting = _fitting_castings().filter(script=OuterRef("script"), speaker=OuterRef("speaker"))
    lines = Line.objects.filter(script__challenge=challenge, script__status=Script.Status.APPROVED)
    return lines.annotate(actor_id=Subquery(casting.order_by().values("actor")))


def lines_of(actor: Actor) -> QuerySet[Line]:
    return cast_lines(actor.challenge).filter(script__castings__actor=actor).filter(**{"actor_id": actor.pk})


def actor_of(line: Line) -> Actor | None:
    castings = _fitting_castings().filter(script=line.script_id, speaker=line.speaker)
    return Actor.objects.filter(pk__in=castings.filter(script__status=Script.Status.APPROVED).values("actor")).first()


def uncast_parts(challenge: Challenge) -> list[tuple[int, str, str, str, int]]:
    """Each part's script id, language, split, speaker and number of lines. A script's main speaker comes first."""
    lines = cast_lines(challenge).filter(**{"actor_id": None}).order_by("script_id", "-speaker")
    return list(lines.values_list("script", "script__language", "script__split", "speaker").annotate(Count("pk")))


@transaction.atomic
def cast_scripts(
    challenge: Challenge, *, by: User | None, actors: Iterable[Actor] | None = None, anew: bool = False
) -> int:
    """Gives each part that has no actor to the one with least to do, and returns their number.

    By default the actors are all the people. With `anew`, parts of which nothing is recorded are shared out again.
    """
    lock(challenge)
    castings = Casting.objects.filter(script__challenge=challenge)
    castings.exclude(pk__in=_fitting_castings().filter(script__challenge=challenge)).delete()
    if anew:
        castings.exclude(Exists(Take.objects.filter(line__script=OuterRef("script"), actor=OuterRef("actor")))).delete()
    active = active_actors(challenge).exclude(pk__in=[actor.pk for actor in actors_in_both_splits(challenge)])
    free = list(active.filter(synthetic=False) if actors is None else active.filter(pk__in=[a.pk for a in actors]))
    tasks = dict(challenge.scripts.values_list("pk", "task"))
    # Each task is shared evenly too, or a difference between tasks could be one between voices.
    loads: defaultdict[str | None, Counter[int]] = defaultdict(Counter)
    for actor_id, task in cast_lines(challenge).values_list("actor_id", "script__task"):  # type: ignore[misc]
        loads[task][actor_id] += 1
        loads[None][actor_id] += 1
    taken = set(castings.values_list("script", "actor"))
    new = []
    for script, language, split, speaker, size in uncast_parts(challenge):
        fitting = [a.pk for a in free if (a.language, a.split) == (language, split) and (script, a.pk) not in taken]
        if fitting:
            chosen = min(fitting, key=lambda pk: (loads[tasks[script]][pk], loads[None][pk]))
            loads[tasks[script]][chosen] += size
            loads[None][chosen] += size
            taken.add((script, chosen))
            new.append(Casting(script_id=script, speaker=speaker, actor_id=chosen))
    Casting.objects.bulk_create(new, batch_size=500)
    if new:
        log_action(challenge, by, "actors.cast", Message("Gave parts to actors: %(count)s.", count=len(new)))
    return len(new)


@transaction.atomic
def cast_part(script: Script, speaker: str, actor: Actor, *, by: User | None) -> None:
    """Another actor's takes of this part are discarded, so that a speaker has one voice throughout."""
    challenge = lock(script.challenge)
    if not script.lines.filter(speaker=speaker).exists():
        raise InputError("The script %(item)s has no such speaker.", item=script.item)
    fitting = active_actors(challenge).filter(pk=actor.pk, language=script.language, split=script.split)
    if not fitting.exists() or actor in actors_in_both_splits(challenge):
        raise InputError(
            "%(name)s cannot speak in %(item)s: its actors must be of its language, and of its split alone.",
            name=actor.name,
            item=script.item,
        )
    script.castings.exclude(pk__in=_fitting_castings().filter(script=script)).delete()
    if script.castings.filter(actor=actor).exclude(speaker=speaker).exists():
        raise InputError(
            "%(name)s has the other part in %(item)s, and its two speakers need two voices.",
            name=actor.name,
            item=script.item,
        )
    Take.objects.filter(line__script=script, line__speaker=speaker).exclude(actor=actor).delete()
    script.castings.update_or_create(speaker=speaker, defaults={"actor": actor})
    message = Message("Gave a part in %(item)s to %(name)s.", name=actor.name, item=script.item)
    log_action(challenge, by, "actors.cast", message)


def current_takes(challenge: Challenge) -> QuerySet[Take]:
    """The takes of approved lines as they now read, by the actors who have those parts. Only these count."""
    casting = _fitting_castings().filter(
        script=OuterRef("line__script"), speaker=OuterRef("line__speaker"), actor=OuterRef("actor")
    )
    approved = Take.objects.filter(actor__challenge=challenge, line__script__status=Script.Status.APPROVED)
    return approved.filter(Exists(casting), text=F("line__text"), emotion=F("line__emotion"))
