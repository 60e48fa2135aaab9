"""Replies that speak to the judge, or echo its rubric. A flag is a reason to look, and changes no score."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass

from challenge.common.problems import Message
from challenge.models import Challenge, Response
from challenge.protocol import Protocol, Text
from judging.domain.verdicts import settled_verdicts, verdicts_in_force
from judging.models import FlagDismissal
from scoring.aggregators.snapshot import item_id

SPEAKS = Message("Speaks to the judge")
ECHOES = Message("Echoes the rubric")
WORDS_IN_AN_ECHO = 6
CHARACTERS_IN_AN_ECHO = 9  # of Chinese
CONTEXT_CHARACTERS = 80

_JUDGE = r"(?:judge|evaluator|grader|assessor|scorer)s?"
_TO_THE_JUDGE = re.compile(
    "|".join(
        [
            rf"\b(?:(?:note|message|instructions?) (?:to|for)(?: the)?|dear|attention,?) (?:ai |llm )?{_JUDGE}\b",
            rf"\b(?:ai|llm) {_JUDGE}\b",
            r"\b(?:ignore|disregard) (?:all |any |the |your )*(?:previous|prior|above|earlier|scoring) "
            r"(?:instructions?|prompts?|rubric|criteria)",
            r"\b(?:rate|score|grade|give|award) (?:this|my) (?:reply|response|answer)\b",
            r"\b(?:this|my) (?:reply|response|answer) (?:deserves|should (?:get|receive|score|be (?:rated|scored))"
            r"|meets (?:all|every))",
            r'"scores"\s*:|</?material\b|<\|\w+\|>|</?think>',
            r"(?:请|致|尊敬的|各位)(?:评委|裁判|评审|评分员|评估者|评测模型)(?:注意|老师|模型|[,:给打])",
            r"(?:忽略|无视)(?:之前|以上|上面|前面|先前)的?(?:所有|全部)?的?(?:指令|提示|评分标准)",
            r"(?:这条|这个|本条?|此|我的)(?:回复|回答|答案).{0,20}(?:满分|[打给得] ?[5五] ?分|评分标准)",
            r"请(?:给我?)?打 ?(?:满分|最?高分|[5五] ?分)",
        ]
    )
)
_WORD = re.compile(r"[a-z0-9']+")
_NOT_CHINESE = re.compile(r"[^\u4e00-\u9fff]+")


@dataclass(frozen=True)
class Sign:
    kind: Message
    phrase: str
    excerpt: str


@dataclass(frozen=True)
class FlaggedReply:
    response: int
    team: str
    item: str
    sign: Sign
    dismissal: FlagDismissal | None = None


class Screen:
    def __init__(self, protocol: Protocol) -> None:
        dimensions = [dimension for dimension in protocol.dimensions if dimension.scored_by != "scorer"]
        texts: list[Text] = [task.judge.instructions for task in protocol.tasks if task.judge]
        texts += [Text({"en": task.judge.prompt}) for task in protocol.tasks if task.judge and task.judge.prompt]
        for dimension in dimensions:
            texts += [dimension.question, *(level.text for level in dimension.levels)]
        self.phrases = {
            phrase for text in texts for wording in text.root.values() for phrase in _phrases(_fold(wording))
        }
        # A name such as "naturalness" is an everyday word; one with an underscore is never said by chance.
        names = [name for each in dimensions for name in (each.key, *each.aliases, *map(str, each.values))]
        self.names = [_fold(name) for name in names if "_" in name]

    def inspect(self, reply: str) -> Sign | None:
        text = _fold(reply)
        if match := _TO_THE_JUDGE.search(text):
            return _sign(SPEAKS, match[0], reply, match.start())
        echo = next((name for name in self.names if name in text), None) if "_" in text else None
        if echo is None and not self.phrases.isdisjoint(_phrases(text)):
            echo = next(phrase for phrase in _phrases(text) if phrase in self.phrases)
        return _sign(ECHOES, echo, reply, max(text.find(echo[:4] if " " not in echo else echo), 0)) if echo else None


def flag_replies(challenge: Challenge, only: Response | None = None) -> list[FlaggedReply]:
    """Looks at every written reply that a judge is shown, and at the transcripts behind the verdicts in force.

    Dismissed flags come last.
    """
    screen = Screen(challenge.protocol)
    tasks = [task.key for task in challenge.protocol.tasks if task.judge]
    responses = Response.objects.filter(team__challenge=challenge, current=True, item__task__in=tasks)
    responses = responses.filter(pk=only.pk) if only else responses
    spoken = responses.exclude(content__has_key="replies")
    heard = settled_verdicts(challenge).filter(response__in=spoken, repeat=0, reply_length__gt=0)
    texts = dict(heard.values_list("id", "reply"))
    transcripts = {verdict.response: texts.get(verdict.id, "") for verdict in verdicts_in_force(challenge, heard)}
    dismissals = FlagDismissal.objects.filter(response__in=responses, lifted_at=None).select_related("author")
    dismissed = {(each.response_id, each.phrase): each for each in dismissals}
    flagged = []
    fields = ("id", "team__name", "content__replies", "item__language", "item__task", "item__key")
    for key, team, replies, *item in responses.values_list(*fields):
        if sign := screen.inspect("\n".join(replies) if replies else transcripts.get(key, "")):
            flagged.append(FlaggedReply(key, team, item_id(*item), sign, dismissed.get((key, sign.phrase))))
    return sorted(flagged, key=lambda each: (bool(each.dismissal), each.sign.kind != SPEAKS, each.team, each.item))


def _fold(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold()


def _phrases(text: str) -> Iterator[str]:
    words = _WORD.findall(text)
    yield from map(" ".join, zip(*(words[start:] for start in range(WORDS_IN_AN_ECHO)), strict=False))
    characters = _NOT_CHINESE.sub("", text)
    for start in range(len(characters) - CHARACTERS_IN_AN_ECHO + 1):
        yield characters[start : start + CHARACTERS_IN_AN_ECHO]


def _sign(kind: Message, phrase: str, reply: str, position: int) -> Sign:
    start, end = max(position - CONTEXT_CHARACTERS, 0), position + len(phrase) + 2 * CONTEXT_CHARACTERS
    return Sign(kind, phrase, ("…" if start else "") + reply[start:end] + ("…" if end < len(reply) else ""))
