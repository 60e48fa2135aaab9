"""The audit in plain words."""

from collections.abc import Sequence

from challenge.common.problems import Message
from scoring.maths.calibration import LEAST_CLIPS, Calibration, Conclusion

NOTABLE_OFFSET = 0.1  # of the scale's range

HEADLINES = {
    Conclusion.TOO_FEW: Message("Too few ratings to say"),
    Conclusion.TEAM_BIAS: Message("Treats teams unequally"),
    Conclusion.RATERS_DISAGREE: Message("The raters disagree"),
    Conclusion.UNRELATED: Message("Does not follow the raters"),
    Conclusion.FOLLOWS: Message("Follows the raters"),
    Conclusion.WEAKER: Message("Weaker than a rater"),
    Conclusion.AS_GOOD: Message("As good as a rater"),
}
TONES = {
    Conclusion.TOO_FEW: "",
    Conclusion.TEAM_BIAS: "bad",
    Conclusion.RATERS_DISAGREE: "warn",
    Conclusion.UNRELATED: "bad",
    Conclusion.FOLLOWS: "info",
    Conclusion.WEAKER: "warn",
    Conclusion.AS_GOOD: "good",
}


def explain(result: Calibration) -> list[Message]:
    """Sentences on one judge's audit: the conclusion first, then each other fault that was found."""
    if result.conclusion == Conclusion.TOO_FEW:
        return [
            Message(
                "Too few ratings to say: people have settled %(clips)s of the %(needed)s clips needed.",
                clips=result.closeness.count,
                needed=LEAST_CLIPS,
            )
        ]
    return [*_on_teams(result), _on_agreement(result), *_on_habits(result)]


def describe_atypical(teams: Sequence[str]) -> Message:
    return Message(
        "Going by the judge's scores, the rated clips are not a random sample for: %(teams)s. "
        "Their corrected scores and intervals may be wrong.",
        teams=", ".join(teams),
    )


def describe_narrowing(share: float) -> Message:
    """What the judge added to the people's ratings."""
    if round(share, 2) <= 0:
        return Message("The judge's scores add no precision to the people's ratings.")
    return Message("The judge's scores make the intervals %(share)s narrower than ratings alone.", share=f"{share:.0%}")


def _on_teams(result: Calibration) -> list[Message]:
    sentences, flagged_here = [], {team.system for team in result.teams if team.flagged}
    for team in sorted(result.flagged_teams, key=lambda team: -abs(team.relative or 0)):
        scale = 1 if result.ordered else 100
        gap, *ends = (abs(value or 0) * scale for value in (team.relative, team.low, team.high))
        digits = 2 if result.ordered else 0
        low, high = (f"{end:.{digits}f}" for end in sorted(ends))
        amount = (
            Message("%(gap)s points (95%% interval %(low)s to %(high)s)", gap=f"{gap:.2f}", low=low, high=high)
            if result.ordered
            else Message(
                "%(gap)s percentage points of success (95%% interval %(low)s to %(high)s)",
                gap=f"{gap:.0f}",
                low=low,
                high=high,
            )
        )
        if (team.relative or 0) > 0:
            sentence = Message(
                "Set against the raters, the judge favours %(team)s over the other teams by %(amount)s.",
                team=team.system,
                amount=amount,
            )
        else:
            sentence = Message(
                "Set against the raters, the judge marks %(team)s down against the other teams by %(amount)s.",
                team=team.system,
                amount=amount,
            )
        sentences.append(
            sentence if team.system in flagged_here else Message("Over all languages: %(finding)s", finding=sentence)
        )
    return sentences


def _on_agreement(result: Calibration) -> Message:
    judge, rater = (
        _figure(result, result.headline(result.closeness)),
        _figure(result, result.headline(result.one_rater)),
    )
    return {
        Conclusion.RATERS_DISAGREE: Message(
            "The raters agree too little with each other (%(rater)s) to test a judge against them.", rater=rater
        ),
        Conclusion.UNRELATED: Message(
            "The judge's scores say little about what the raters think (%(judge)s).", judge=judge
        ),
        Conclusion.FOLLOWS: Message(
            "The judge follows the raters (%(judge)s). More ratings of each clip would give a yardstick.",
            judge=judge,
        ),
        Conclusion.WEAKER: Message(
            "The judge follows the raters (%(judge)s) less closely than one rater follows the others (%(rater)s).",
            judge=judge,
            rater=rater,
        ),
        Conclusion.AS_GOOD: Message(
            "The judge follows the raters (%(judge)s) about as well as one rater follows the others "
            "(%(rater)s), or better.",
            judge=judge,
            rater=rater,
        ),
    }[result.agreement]


def _figure(result: Calibration, value: float | None) -> Message:
    if value is None:
        return Message("the scores do not vary")
    if result.ordered:
        return Message("Spearman %(value)s", value=f"{value:z.2f}")
    return Message("kappa %(value)s", value=f"{value:z.2f}")


def _on_habits(result: Calibration) -> list[Message]:
    sentences = []
    bias = result.closeness.bias
    if bias is not None and abs(bias) > NOTABLE_OFFSET * (float(result.levels[-1]) - float(result.levels[0])):
        if bias > 0:
            sentences.append(Message("On average it scores %(gap)s points above them.", gap=f"{bias:.2f}"))
        else:
            sentences.append(Message("On average it scores %(gap)s points below them.", gap=f"{-bias:.2f}"))
    if result.length and result.length.flagged:
        gain = f"{result.length.per_doubling:.2f}"
        sentences.append(
            Message(
                "It rewards length: a reply twice as long gains %(gain)s points more than with the raters.", gain=gain
            )
        )
    if result.ceiling and result.ceiling.flagged:
        judge, people = f"{result.ceiling.judge_share:.0%}", f"{result.ceiling.human_share:.0%}"
        sentences.append(
            Message(
                "Its scores pile up at the top: %(judge)s of them, against %(people)s of the ratings.",
                judge=judge,
                people=people,
            )
        )
    return sentences
