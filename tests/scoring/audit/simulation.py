"""A Track I challenge with no audio, simulated judges and simulated raters."""

from random import Random

from annotation.models import Rater
from annotation.ratings import NewRating, record_ratings
from challenge.challenges import create_challenge
from challenge.models import Item, Response, Team
from challenge.protocol import read_protocol_source
from judging.judges import add_comparison, make_official, simulated_judge
from judging.models import Verdict
from judging.verdicts import draft_verdict

WORTH = {"Aurora": 3.6, "Basalt": 3.2, "Cinder": 2.4}
SENTENCES = {
    "en": "That sounds hard, and it makes sense to feel that way. ",
    "zh": "这听起来真不容易，有这种感受很正常。",
}


def build_challenge(items=20, worth=WORTH, tasks=("task3",)):
    """Each reply's true quality is in its content, where only the simulation looks."""
    dice = Random(1)
    challenge = create_challenge("Audited", read_protocol_source("humdial-track1"), simulated=True)
    teams = Team.objects.bulk_create(Team(challenge=challenge, name=name) for name in worth)
    content = {"turns": [{"id": 1, "text": "I lost my job.", "emotion": "sadness"}], "scored_turn": 0}
    cases = Item.objects.bulk_create(
        Item(challenge=challenge, language=language, task=task, key=f"{task}_{language}_{number}", content=content)
        for language in SENTENCES
        for task in tasks
        for number in range(items)
    )
    Response.objects.bulk_create(
        Response(
            team=team,
            item=item,
            current=True,
            content={
                "replies": [SENTENCES[item.language] * dice.randint(1, 4)],
                "quality": dice.gauss(worth[team.name], 0.7),
            },
        )
        for team in teams
        for item in cases
    )
    return challenge


def opinion(dice, response, dimension, offset=0.0):
    value = response.content["quality"] + offset + dice.gauss(0, 0.4)
    return min(dimension.values, key=lambda level: abs(level - value))


def judge_all(challenge, name, favour=None, official=False, repeats=1, takes_audio=False):
    dice, judge = Random(name), simulated_judge(name)
    add_comparison(challenge, judge, repeats)
    if official:
        make_official(challenge, judge)
    drafts = []
    for response in Response.objects.filter(team__challenge=challenge).prefetch_related("item", "team__challenge"):
        offset = (favour or {}).get(response.team.name, 0)
        dimensions = challenge.protocol.dimensions_of(response.item.task, None if takes_audio else "judge")
        for repeat in range(repeats):
            scores = {dimension.key: opinion(dice, response, dimension, offset) for dimension in dimensions}
            drafts.append(draft_verdict(response, judge, scores, dict.fromkeys(scores, "Warm and specific."), repeat))
    Verdict.objects.bulk_create(drafts)
    return judge


def rate_all(study, panel=3):
    dice, challenge = Random(study.name), study.challenge
    raters = {
        language: [
            Rater.objects.get_or_create(challenge=challenge, name=f"{language}{n}", language=language, simulated=True)[
                0
            ]
            for n in range(panel)
        ]
        for language in SENTENCES
    }
    ratings = [
        NewRating(
            rater,
            clip,
            {key: opinion(dice, clip.response, challenge.protocol.dimension(key)) for key in clip.dimensions},
        )
        for clip in study.clips.filter(kind="real").select_related("response").order_by("response_id")
        for rater in dice.sample(raters[clip.language], 3)
    ]
    record_ratings(study, ratings)
