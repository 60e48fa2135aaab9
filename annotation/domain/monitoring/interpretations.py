"""A sentence on how to read a group's agreement."""

from annotation.maths.agreement import Reading
from challenge.common.problems import Message

VERDICTS = {
    Reading.NO_OVERLAP: Message("No overlap yet"),
    Reading.NO_VARIANCE: Message("Undefined"),
    Reading.TOO_EARLY: Message("Too early to say"),
    Reading.GOOD: Message("Good agreement"),
    Reading.FAIR: Message("Fair agreement"),
    Reading.CLIPS_ALIKE: Message("Close scores, similar clips"),
    Reading.POOR: Message("Poor agreement"),
}
EXPLANATIONS = {
    Reading.NO_OVERLAP: Message("No clip has two ratings yet, so there is nothing to compare."),
    Reading.NO_VARIANCE: Message("Every score is the same, so agreement cannot be told from habit."),
    Reading.TOO_EARLY: Message("Fewer than 20 clips have two ratings. These figures will still move a lot."),
    Reading.GOOD: Message("Raters tell the clips apart in the same way."),
    Reading.FAIR: Message(
        "Raters differ on single clips but rank them much alike, which is usual in a listening test. "
        "Means over many clips are far steadier than one rating."
    ),
    Reading.CLIPS_ALIKE: Message(
        "Raters give close scores (high AC2), but the clips differ little next to the raters' own strictness and "
        "taste (low alpha). This is usual among strong systems, and does not by itself point to careless raters."
    ),
    Reading.POOR: Message(
        "Scores for the same clip lie far apart. Look for flagged raters first. "
        "If there are none, the scale may be misunderstood: clarify the instructions and add practice clips."
    ),
}
