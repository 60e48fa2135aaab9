"""One set of ratings in many layouts, each of which must give the figures of the plain table."""

import csv
import io
import json
from itertools import product
from random import Random

import pytest

RATERS, SYSTEMS, ITEMS = ["Ana", "Bo", "Cy"], ["maple", "birch"], ["u1", "u2", "u3", "u4"]
_random = Random(4)
SCORES = {key: _random.randint(1, 3) + 2 * (key[1] == "maple") for key in product(RATERS, SYSTEMS, ITEMS)}
CLIPS = list(product(SYSTEMS, ITEMS))


def url(system, item):
    return f"https://example.org/{system}/{item}.wav"


def as_csv(records):
    writer = csv.DictWriter(text := io.StringIO(), list(dict.fromkeys(key for each in records for key in each)))
    writer.writeheader()
    writer.writerows(records)
    return text.getvalue()


def table(make):
    """`make` takes the row's number, the rater, the system, the item and the score."""
    return as_csv([make(number, *key, score) for number, (key, score) in enumerate(SCORES.items(), start=1)])


def plain(**more):
    def row(n, r, s, i, x):
        return {
            "rater": r,
            "system": s,
            "item": i,
            "warmth": x,
            **{key: make(n, r, s, i) for key, make in more.items()},
        }

    return table(row)


def hit(rater, name, **fields):
    return {"HITId": name, "WorkerId": rater, "AssignmentStatus": "Submitted", "WorkTimeInSeconds": 7, **fields}


def p808():
    rows = []
    for rater, item in product(RATERS, ITEMS):
        heard = [(url(system, item), SCORES[rater, system, item]) for system in SYSTEMS] + [(url("trap", "t"), 5)]
        _random.shuffle(heard)
        row = hit(rater, item, **{f"Input.Q{n}": url(system, item) for n, system in enumerate(SYSTEMS)})
        row |= {"Input.TP": url("trap", "t"), "Input.TP_ANS": 5, "Answer.Math": 3, "Answer.t1": 2, "Answer.t2": 4}
        for n, (address, score) in enumerate(heard, start=1):
            row |= {f"Answer.Q{n}_URL": address, f"Answer.q{n}": score, f"Answer.audio_n_play_q{n}": n}
        rows.append(row)
    return as_csv(rows)


def numbered_inputs():
    return as_csv(
        [
            hit(rater, item)
            | {f"Input.audio_{n}": url(system, item) for n, system in enumerate(SYSTEMS, start=1)}
            | {f"Answer.warmth_{n}": SCORES[rater, system, item] for n, system in enumerate(SYSTEMS, start=1)}
            for rater, item in product(RATERS, ITEMS)
        ]
    )


def shuffled_answers():
    """The page shuffles the inputs and answers with each clip's address. It has a second gold clip."""
    rows = []
    for rater, item in product(RATERS, ITEMS):
        heard = [(url(system, item), SCORES[rater, system, item]) for system in SYSTEMS] + [(url("gold", "g"), 5)]
        row = hit(rater, item, **{f"Input.audio_{n}": address for n, (address, _) in enumerate(heard)})
        row["Input.gold_url_2"] = url("gold", "g")
        _random.shuffle(heard)
        for n, (address, score) in enumerate(heard):
            row |= {f"Answer.url_{n}": address, f"Answer.rating_{n}": score}
        rows.append(row)
    return as_csv(rows)


def annotation(n, rater, system, item, /, **fields):
    task = CLIPS.index((system, item))
    return {
        "annotation_id": n,
        "annotator": rater,
        "audio": url(system, item),
        "id": task,
        "lead_time": n / 7,
        **fields,
    }


def full_json():
    def result(score):
        return [{"from_name": "warmth", "type": "rating", "value": {"rating": score}}]

    return json.dumps(
        [
            {
                "id": number,
                "data": {"audio": url(system, item), "words": 3 + number},
                "annotations": [
                    *({"id": 1, "completed_by": r, "result": result(SCORES[r, system, item])} for r in RATERS),
                    {"id": 2, "completed_by": "Di", "was_cancelled": True, "result": result(1)},
                ],
            }
            for number, (system, item) in enumerate(CLIPS)
        ]
    )


def buttons(score):
    return {str(level): level == score for level in range(1, 6)}


LAYOUTS = {
    "mushra with no session id.csv": table(
        lambda n, r, s, i, x: {
            **{"session_test_id": "t", "age": 30, "language": "de"},
            **{"trial_id": i, "rating_stimulus": s, "rating_score": x, "rating_time": 900 + n},
        }
    ),
    "lss.csv": table(
        lambda n, r, s, i, x: {"email": r, "trial_id": i, "stimuli_rating": f" {x} ", "stimuli": s, "rating_time": n}
    ),
    "mturk with a questionnaire.csv": table(
        lambda n, r, s, i, x: (
            hit(r, s + i)
            | {"Input.ref": url("ref", i), "Input.test": url(s, i), "Input.snr": 5, "Answer.comments": "{}"}
            | {"Answer.how_good": x, "Answer.age": 20 + len(r), "Answer.hearing": len(r), "Answer.play_count": n % 3}
        )
    ),
    "mturk with text.csv": table(lambda n, r, s, i, x: hit(r, s + i, **{"Input.a": i, "Input.b": s, "Answer.x": x})),
    "mturk radio buttons.csv": table(
        lambda n, r, s, i, x: (
            hit(r, s + i, **{"Input.url": url(s, i)})
            | {f"Answer.warmth.{level}": str(is_on).lower() for level, is_on in buttons(x).items()}
        )
    ),
    "mturk task answers.csv": table(
        lambda n, r, s, i, x: (
            hit(r, s + i) | {"Input.url": url(s, i), "Answer.taskAnswers": json.dumps([{"warmth": buttons(x)}])}
        )
    ),
    "p808.csv": p808(),
    "mturk numbered inputs.csv": numbered_inputs(),
    "mturk shuffled answers.csv": shuffled_answers(),
    "mturk with one recording and several texts.csv": table(
        lambda n, r, s, i, x: hit(r, s + i, **{"Input.url": url("user", i), "Input.reply": f"I am {s}", "Answer.x": x})
    ),
    "label studio with a copy of each task.csv": table(lambda n, r, s, i, x: annotation(n, r, s, i, id=n, warmth=x)),
    "label studio with a predicted score.csv": table(
        lambda n, r, s, i, x: annotation(n, r, s, i, predicted_mos=int(i[1]), warmth=x)
    ),
    "label studio rating.csv": table(
        lambda n, r, s, i, x: annotation(n, r, s, i, item=i, voice=s, pitch=len(s), stars=json.dumps([{"rating": x}]))
    ),
    "label studio min.json": json.dumps(
        [annotation(n, *key, warmth=[{"rating": x}]) for n, (key, x) in enumerate(SCORES.items())]
    ),
    "label studio full.json": full_json(),
    "row ids.csv": table(lambda n, r, s, i, x: {"ID": f"r-{n}", "rater": r, "system": s, "file": i, "score": x}),
    "sorted row numbers.csv": table(
        lambda n, r, s, i, x: {"sample_no": n * 5 % 24, "rater": r, "audio_url": url(s, i), "score": x}
    ),
    "metadata by heading.csv": plain(
        response_id=lambda n, *_: 500 + n, ElapsedMs=lambda n, *_: n * 91, n_plays=lambda n, *_: n % 3
    ),
    "metadata by value.csv": plain(
        k=lambda n, *_: n,
        turn_of_rater=lambda n, *_: n % 8,
        submitted=lambda n, *_: 1772528428 + n * n % 17,
        took=lambda n, *_: 3.137 + n / 7,
        hearing=lambda n, r, *_: len(r),
        words=lambda n, r, s, i: len(s) + int(i[1]),
    ),
}


@pytest.mark.parametrize("name", LAYOUTS)
def test_the_layout_needs_no_option(run, name):
    (wanted,), (found,) = run(plain())["groups"], run(LAYOUTS[name], name=name)["groups"]
    keys = ("ratings", "raters", "clips", "alpha_ordinal", "alpha_interval")
    assert [found[key] for key in keys] == pytest.approx([24, 3, 8, *(wanted[key] for key in keys[3:])])


def test_a_doubted_column_is_named_and_can_be_asked_for(run):
    doubted = run(LAYOUTS["metadata by value.csv"])["warnings"]
    assert [warning.split("“")[1].split("”")[0] for warning in doubted] == [
        *("k", "turn_of_rater", "submitted", "took", "hearing", "words")
    ]
    assert all("--score-column" in warning for warning in doubted)
    asked = run(LAYOUTS["metadata by value.csv"], "--score-column", "warmth", "--score-column", "hearing=ears")
    assert [group["dimension"] for group in asked["groups"]] == ["ears", "warmth"]


def test_an_unknown_layout_is_refused_with_the_options_that_then_read_it(run):
    unknown = "Hörtest\n" + table(lambda n, r, s, i, x: {"Person": r, "Stimme": s, "Satz": i, "Urteil": x})
    options = ["--rater-column", "Person", "--system-column", "Stimme", "--item-column", "Satz"]
    assert all(option in run(unknown)["stderr"] for option in options[::2])
    assert run(unknown, *options)["groups"][0]["clips"] == 8
    assert "No column is headed “Wort”" in run(unknown, *options, "--score-column", "Wort")["stderr"]


def test_a_column_that_could_be_the_item_is_not_passed_over(run):
    unclear = table(lambda n, r, s, i, x: {"rater": r, "system": s, "Satz": i, "score": x})
    assert run(unclear)["groups"] is None
    assert run(unclear, "--ignore-column", "Satz")["groups"][0]["alpha_ordinal"] is None


def test_columns_named_after_raters_are_read_once_they_are_chosen(run):
    wide = as_csv([{"item": s + i, **{r: SCORES[r, s, i] for r in RATERS}} for s, i in CLIPS])
    (group,) = run(wide, *(f"--score-column={rater}" for rater in RATERS))["groups"]
    assert group["alpha_ordinal"] == pytest.approx(run(plain())["groups"][0]["alpha_ordinal"])


def test_webmushras_comparisons_are_read(run):
    def row(r, s, i, **answers):
        return {"session_uuid": r, "trial_id": i, **answers}

    paired = table(lambda n, r, s, i, x: row(r, s, i, choice_non_reference=s, choice_answer=("no", "yes")[x > 3]))
    (group,) = run(paired)["groups"]
    assert (group["clips"], group["levels"], group["systems"][0]["labels"]) == (8, ["no", "yes"], {"no": 12, "yes": 0})
    graded = table(
        lambda n, r, s, i, x: row(
            r, s, i, rating_non_reference=s, rating_reference_score=5, rating_non_reference_score=x
        )
    )
    assert [group["ratings"] for group in run(graded)["groups"]] == [24, 24]


def test_a_table_of_pairs_is_pointed_to_the_command_that_knows_their_sides(run):
    def row(n, r, s, i, x):
        return {"rater": r, "item": i, "system_a": s, "system_b": "oak", "choice": "ab"[x % 2]}

    assert "Use “humdial preferences”" in run(table(row))["warnings"][-1]
    two_raters = as_csv([{"item": s + i, "A": SCORES["Ana", s, i], "B": SCORES["Bo", s, i]} for s, i in CLIPS])
    assert run(two_raters, "--score-column=A", "--score-column=B")["warnings"] == []


def test_two_answers_to_one_question_are_not_a_score(run):
    def row(n, r, s, i, x):
        return annotation(n, r, s, i, warmth='[{"rating":4},{"rating":3}]' if n == 1 else x)

    tasks = json.loads(full_json())
    tasks[0]["annotations"][0]["result"] *= 2
    for refused in (run(table(row)), run(json.dumps(tasks), name="r.json")):
        assert refused["groups"] is None
        assert "is not a score" in refused["stderr"]


def test_a_labelled_score_may_have_a_sign(run):
    answers = ("-1 - worse", "0 - same", "+1 - better")
    (group,) = run(table(lambda n, r, s, i, x: {"rater": r, "item": s + i, "score": answers[n % 3]}))["groups"]
    assert group["levels"] == [-1, 0, 1]


def test_one_line_of_json_with_no_item_holds_many_clips(run):
    rows = [{"rater": rater, "system": system, "score": score} for (rater, system, _), score in SCORES.items()]
    (group,) = run(json.dumps(rows), name="r.json")["groups"]
    assert (group["ratings"], group["alpha_ordinal"]) == (24, None)


def test_a_form_may_ask_for_numbers_and_labels(run):
    both = table(lambda n, r, s, i, x: annotation(n, r, s, i, warmth=x, mood=("sad", "None", "glad")[x % 3], voice=s))
    groups = {group["dimension"]: group["levels"] for group in run(both)["groups"]}
    assert groups == {"mood": ["None", "glad", "sad"], "warmth": [1, 2, 3, 4, 5]}


def test_numbers_among_labels_need_a_word_from_the_user(run):
    mixed = table(lambda n, r, s, i, x: {"rater": r, "item": s + i, "choice": "-1" if n == 3 else "aAB"[x % 3]})
    assert "r.csv:4: “-1” is a number among labels" in run(mixed)["stderr"]
    assert len(run(mixed, "--missing", "-1")["groups"][0]["levels"]) == 2
    assert len(run(mixed, "--labels")["groups"][0]["levels"]) == 3


def test_two_spellings_are_two_systems_once_a_rater_scored_both(run):
    def systems(text, *options):
        return sorted(each["system"] for each in run(text, *options)["groups"][0]["systems"])

    assert systems(plain().replace("maple", "星火(A)").replace("birch", "星火（A）")) == ["星火(A)", "星火（A）"]
    apart = "rater,system,item,score\nAna,星火(A),1,4\nBo,星火（A）,1,2"
    assert (systems(apart), len(systems(apart, "--exact-names"))) == (["星火(A)"], 2)
    assert "--exact-names" in run(apart)["stderr"]


def test_calibrate_takes_a_tools_export_with_a_judge_from_another_file_or_by_name(run, tmp_path):
    judged = [{"rater": "gpt", "item": url(s, i), "warmth": 5, "kind": "judge"} for s, i in CLIPS]
    (tmp_path / "judge.csv").write_text(as_csv(judged))
    (group,) = run(numbered_inputs(), tmp_path / "judge.csv", command="calibrate")["groups"]
    assert (group["clips"], group["bias"]) == (8, pytest.approx(5 - sum(SCORES.values()) / 24))
    assert "--judge" in run(p808(), command="calibrate")["stderr"]
    (group,) = run(p808(), "--judge", "cy", command="calibrate")["groups"]
    assert (group["judge"], group["raters"]) == ("Cy", 2)


def test_calibrate_takes_labels(run):
    labels = table(lambda n, r, s, i, x: {"rater": r, "system": s, "item": i, "label": s.upper()})
    (group,) = run(labels, "--judge", "Cy", command="calibrate")["groups"]
    assert (group["levels"], group["confusion"]) == (["BIRCH", "MAPLE"], [[4, 0], [0, 4]])
