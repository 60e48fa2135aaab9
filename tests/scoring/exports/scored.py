"""A Track I challenge with all its evidence, in which each team has a known level."""

from annotation.models import Rater
from annotation.ratings import NewRating, record_ratings
from annotation.studies import official_study, sync_clips
from challenge.models import Response
from judging.judges import make_official, simulated_judge
from judging.verdicts import record_verdict

LEVELS = {"Aurora": 5, "Basalt": 3, "Cinder": 1}
RATERS = {"zh": ["王芳", "李娜", "张伟"], "en": ["Olive Marsh", "Peter Quill", "Rosa Thorn"]}


def judge_everything(challenge):
    judge = simulated_judge("Simulated judge")
    make_official(challenge, judge)
    for response in Response.objects.filter(team__challenge=challenge, current=True).select_related("item", "team"):
        keys = [dimension.key for dimension in challenge.protocol.dimensions_of(response.item.task, "judge")]
        reasons = dict.fromkeys(keys, f"=About {response.team.name}, 很好")
        record_verdict(response, judge, dict.fromkeys(keys, LEVELS[response.team.name]), reasons)


def rate_everything(challenge, score=None, names=RATERS):
    """By default the three raters of a language give 2, 3 and 4, or one more to Aurora."""
    score = score or (lambda clip, place, dimension: 2 + place + (clip.team.name == "Aurora"))
    study = official_study(challenge)
    sync_clips(study)
    ratings = []
    for language in challenge.protocol.languages:
        for place, name in enumerate(names[language]):
            rater, _ = Rater.objects.get_or_create(challenge=challenge, name=name, language=language)
            for clip in study.clips.filter(language=language).select_related("team", "item"):
                ratings.append(NewRating(rater, clip, {key: score(clip, place, key) for key in clip.dimensions}))
    record_ratings(study, ratings)


def score_everything(challenge):
    judge_everything(challenge)
    rate_everything(challenge)
    return challenge
