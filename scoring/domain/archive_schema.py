"""Format 1 of the release archive: its files, and the keys of the rows and figures in them.

A `Release` row's results and the JSON export use the same keys. Nothing is written unless it is listed here, and a key
never changes. After renaming a field, give its new name with `Key(field=...)`. A key that is added is `optional`.
"""

from dataclasses import dataclass
from operator import attrgetter
from typing import Any

FORMAT = 1

MANIFEST = "manifest.json"
ABOUT = "release.json"
PROTOCOL = "protocol.toml"
MODELS = "models.json"
PROMPTS = "prompts.json"
EXCLUSIONS = "exclusions.json"
APPEALS = "appeals.json"  # only where a team has appealed
EVIDENCE_ROWS = {
    key: f"evidence/{key}.jsonl"
    for key in ("teams", "items", "responses", "ratings", "verdicts", "measurements", "comparisons")
}
EVIDENCE_REST = "evidence/challenge.json"
RESULTS = "figures/results.json"
AGREEMENTS = "figures/agreement.json"
CALIBRATIONS = "figures/calibration.json"
COMPARISONS = "figures/comparisons.json"  # only with a side-by-side test
CORRECTED = "figures/corrected.json"  # only with an audit, and not in archives from before it was added


@dataclass(frozen=True)
class Key:
    shape: "Shape | None" = None  # of the objects under this key; None for plain JSON, messages and texts
    depth: int = 0  # how many lists or dictionaries lie around those objects
    field: str = ""  # the attribute that holds the value, if it is not named like the key
    # Earlier archives lack it. It is left out while it is empty, so that their content keeps its signature.
    optional: bool = False


class Shape:
    """One kind of JSON object. `plain_keys` hold plain values, in attributes of the same names."""

    def __init__(self, plain_keys: str, /, **other_keys: Key) -> None:
        self.keys = dict.fromkeys(plain_keys.split(), Key()) | other_keys
        self._getters = [(name, attrgetter(key.field or name)) for name, key in self.keys.items()]
        self._other_keys = other_keys

    def write(self, source: Any, *, every_key: bool = False) -> dict[str, Any]:
        """With `every_key`, as in exports, optional keys are written even while they are empty."""
        written = {name: value_of(source) for name, value_of in self._getters}
        for name, key in self._other_keys.items():
            if key.optional and not written[name] and not every_key:
                del written[name]
            elif key.shape:
                written[name] = _map(key.shape.write, written[name], key.depth, every_key=every_key)
        return written

    def read(self, written: dict[str, Any]) -> dict[str, Any]:
        """Gives the values by field name. Raises KeyError if a key is missing."""
        return {
            key.field or name: _map(key.shape.read, written[name], key.depth) if key.shape else written[name]
            for name, key in self.keys.items()
            if not key.optional or name in written
        }


def _map(convert: Any, value: Any, depth: int, **options: bool) -> Any:
    if not depth:
        return None if value is None else convert(value, **options)
    if isinstance(value, dict):
        return {name: _map(convert, each, depth - 1, **options) for name, each in value.items()}
    return [_map(convert, each, depth - 1, **options) for each in value]


def _rows(plain_keys: str, /, **other_keys: Key) -> Key:
    return Key(Shape(plain_keys, **other_keys), depth=1)


# One side-by-side test.
COMPARISON = Shape(
    "study method dimensions teams controls official closed wanted answered lost_trials missing_replies",
    owed=_rows("team language dimension count"),
    tie_break=Key(Shape("number state ranks repeats lapsed")),
    answers=Key(Shape("rater item dimension systems scores kind excluded details"), depth=1, optional=True),
    judges_answers=Key(Shape("rater item dimension systems scores"), depth=1, optional=True),
)

# The evidence. Each list has a file with one row on each line, and the other keys stand in EVIDENCE_REST.
SNAPSHOT = Shape(
    "simulated left_out",
    teams=_rows("name status details"),
    items=_rows("id language task key tags details"),
    responses=_rows("team item faults details"),
    ratings=_rows("team item dimension score rater study purpose kind excluded details"),
    verdicts=_rows("team item scores judge repeat source official status length details"),
    measurements=_rows("team item scorer values"),
    excluded_clips=Key(optional=True),
    errata=Key(optional=True),
    departures=Key(Shape("team status reason"), depth=1, optional=True),
    comparisons=Key(COMPARISON, depth=1, optional=True),
)

# RESULTS. A message is {"template", "params"}, where the template is its first wording, from which its code follows.
FIGURE = Shape("value count low high ratings penalised outstanding", excluded=Key(optional=True))
COLUMNS = _rows("key title decimals unit better scale weight group headline part_of source dimensions tasks tags")
STANDING = Shape(
    "team status final withheld rank rank_range penalties",
    figures=Key(FIGURE, depth=2),
    outstanding=_rows("language dimension source count"),
)
LEADERBOARD = Shape(
    "languages method summary_keys",
    columns=COLUMNS,
    standings=Key(STANDING, depth=1),
    differences=_rows("first second value low high p_value clear"),
    notes=_rows("message warning"),
    tables=_rows("key title plot description axis", columns=COLUMNS, figures=Key(FIGURE, depth=3)),
    items=_rows("team item dimension value ratings fault outstanding", excluded=Key(optional=True)),
    precision=Key(Shape("from_raters from_items from_noise raters items clips ratings_per_clip panels")),
)

# One entry of AGREEMENTS, which also names its "study", "language" and "dimension".
_ICC = Key(Shape("single average"))
AGREEMENT = Shape(
    "ratings raters clips shared_clips levels histogram alpha_nominal alpha_ordinal alpha_ordinal_range "
    "alpha_interval ac2_quadratic exact within_one",
    icc_one_way=_ICC,
    icc_absolute=_ICC,
    icc_consistency=_ICC,
)

# One entry of CALIBRATIONS.
_CLOSENESS = Shape("count bias mae pearson spearman kendall quadratic_kappa accuracy kappa")
_ANNOTATOR_TEST = Key(Shape("epsilon raters beaten winning_rate advantage_probability p_values passed"))
_TEAM_BIASES = _rows("system clips judge_mean human_mean bias relative low high flagged")
CALIBRATION = Shape(
    "language dimension judge conclusion levels clips ratings raters spearman_interval confusion constant_answer",
    **{name: Key(field=f"closeness.{key.field or name}") for name, key in _CLOSENESS.keys.items()},
    system_spearman=Key(field="systems.spearman"),
    system_kendall=Key(field="systems.kendall"),
    one_rater=Key(_CLOSENESS),
    constant=Key(_CLOSENESS),
    repeats=Key(_CLOSENESS),
    other_judges=Key(_CLOSENESS, depth=1),
    alt_test=_ANNOTATOR_TEST,
    constant_alt_test=_ANNOTATOR_TEST,
    teams=_TEAM_BIASES,
    teams_in_all_languages=_TEAM_BIASES,
    curve=_rows("judge human low high clips"),
    fit=Key(Shape("judge human cross_validated_mae")),
    length=Key(Shape("per_doubling low high flagged")),
    ceiling=Key(Shape("judge_share human_share flagged")),
    corrected=Key(
        Shape("system estimate low high clips judged judge_mean sample_mean slope narrowed atypical"), 1, optional=True
    ),
)

# CORRECTED, which is null while people have rated too little.
CORRECTED_LEADERBOARD = Shape(
    "partial",
    results=Key(LEADERBOARD),
    samples=_rows("dimension language clips judged narrowed atypical lacking"),
    open_questions=_rows("first second gap more_clips"),
)

# One entry of COMPARISONS. `humdial preferences --json` has the keys of PREFERENCES too.
PREFERENCES = Shape(
    "method answers raters items unbeaten",
    systems=_rows("system answers strength mean low high rank rank_range"),
    pairs=_rows("first second wins ties losses share value low high p_value clear"),
    contrasts=_rows("first second value low high p_value clear"),
    order=Key(Shape("first_wins balanced low high clear")),
    agreement=Key(Shape("shared alpha exact")),
)
COMPARISON_RESULTS = Shape(
    "failing_raters", comparison=Key(COMPARISON), groups=_rows("language dimension", figures=Key(PREFERENCES))
)

# Who rated, in each entry of "panels" in MODELS.
PANEL = Shape(
    "language raters excluded simulated consented passed_headphone_check education experience proficiency",
    backgrounds=Key(optional=True),
)

# What became of a crowd's people, in each entry of "crowds" in MODELS. That key is absent until someone has come.
TURNOUT = Shape("language people completed failed_headphones not_qualified failed_checks unfinished")
