"""How the scripts are spread over tasks, emotions, lengths and topics."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field

from authoring.assembly.rules import DIALOGUES
from authoring.domain.plans import Group, is_neutral
from authoring.drafting.outlines import drafted_tasks
from authoring.models import Line, Script
from challenge.models import Challenge
from challenge.readers.dialogues.records import task_options
from challenge.readers.turns import scored_turn


@dataclass
class Balance:
    """Each count is by something and language."""

    tasks: Counter[tuple[str, str]] = field(default_factory=Counter)
    topics: Counter[tuple[str, str]] = field(default_factory=Counter)
    lengths: Counter[tuple[str, str]] = field(default_factory=Counter)  # of dialogues, in turns
    emotions: Counter[tuple[str, str]] = field(default_factory=Counter)  # turns that are not neutral
    scored: Counter[tuple[str, str]] = field(default_factory=Counter)  # emotions of the turns that task 3 scores


def measure_balance(challenge: Challenge, split: str = "", approved_only: bool = False) -> Balance:
    """Rejected scripts never count. A task with no scripts of its own counts the dialogues that it will take."""
    protocol, balance = challenge.protocol, Balance()
    scripts = challenge.scripts.exclude(status=Script.Status.REJECTED).filter(split__startswith=split)
    if approved_only:
        scripts = scripts.filter(status=Script.Status.APPROVED)
    emotions = defaultdict(list)
    for pk, emotion in Line.objects.filter(script__in=scripts).values_list("script_id", "emotion"):
        emotions[pk].append(emotion)
    rows = [(pk, topic, Group(*group)) for pk, topic, *group in scripts.values_list("pk", "topic", *Group._fields)]
    groups, drafted = {group for _, _, group in rows}, drafted_tasks(protocol)
    rules = {task.key: task_options(task).scored_turn for task in protocol.tasks if task not in drafted}
    for pk, topic, group in rows:
        language, turns = group.language, emotions[pk]
        balance.tasks[group.task, language] += 1
        if topic:
            balance.topics[topic, language] += 1
        if protocol.reader != DIALOGUES:
            continue
        balance.lengths[str(len(turns)), language] += 1
        balance.emotions.update((emotion, language) for emotion in turns if not is_neutral(emotion))
        for task, rule in rules.items():
            is_taken = group._replace(task=task) not in groups
            if (is_taken or group.task == task) and (position := scored_turn(turns, rule)) is not None:
                balance.tasks[task, language] += is_taken
                balance.scored[turns[position], language] += 1
    return balance
