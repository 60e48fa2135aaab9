import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from challenge.common.problems import InputError, Message, Report
from challenge.common.text import decode_text, json_records, parse_json

json_values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(st.characters(exclude_categories=["Cs"], min_codepoint=1)),
    lambda inner: st.lists(inner, max_size=3),
    max_leaves=5,
)


def read(text):
    report = Report()
    return list(json_records(text, "a.jsonl", report)), [problem.line for problem in report.errors]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "gbk", "utf-16", "utf-16-le", "utf-16-be"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_chinese_reads_the_same_however_it_was_saved(encoding, newline):
    assert decode_text(f"a,我很难过{newline}b,评分".encode(encoding)) == "a,我很难过\nb,评分"


@pytest.mark.parametrize("encoding", ["gbk", "utf-8"])
@pytest.mark.parametrize("names", [["李娜", "刘伟"], ["黄蓉"], ["陈静", "吴婷", "何璐"]])
def test_a_table_whose_only_chinese_is_a_few_names_is_read(encoding, names):
    """Detectors that go by how common characters are, as charset-normalizer does, refuse or garble these."""
    text = "rater,item,score\n" + "".join(f"{name},d1,4\n" * 30 for name in names)
    assert decode_text(text.encode(encoding)) == text


@pytest.mark.parametrize("text", ["I’m Renée", "Hélène,d1,4", "Conceição Muñoz"])
def test_western_accents_are_not_taken_for_gbk(text):
    assert decode_text(text.encode("cp1252")) == text


@pytest.mark.parametrize(
    "data",
    [
        "我很难过，真的很难过\n我".encode()[:-1],
        "name\n".encode("utf-8-sig") + "张三".encode("gbk"),
        b"name\n" + "Ann".encode("utf-16-le"),
    ],
)
def test_damaged_utf8_is_refused_with_its_line_rather_than_garbled(data):
    with pytest.raises(InputError, match=r"a.csv:2: This is not text"):
        decode_text(data, "a.csv")


@pytest.mark.parametrize(("text", "cause"), [("\n", "The file is empty"), ('{"a": "b', r"Unterminated string\.$")])
def test_json_that_was_cut_short_is_named_plainly(text, cause):
    with pytest.raises(InputError, match=cause):
        parse_json(text)


def test_every_broken_line_is_reported_and_the_others_are_read():
    records, errors = read('{"a": 1}\n{"a": \n\n{"a": 3} \n[1]\n{"a": 5, }\n{"a": 6}')
    assert records == [(1, {"a": 1}), (4, {"a": 3}), (7, {"a": 6})]
    assert errors == [2, 5, 6]


@given(st.lists(st.dictionaries(st.sampled_from("abc"), json_values), max_size=4), st.sampled_from([None, 2]))
def test_lines_and_lists_give_back_what_was_written(objects, indent):
    lines = "\n".join(json.dumps(value, indent=indent, ensure_ascii=False) for value in objects)
    for text in (lines, json.dumps(objects, indent=indent)):
        records, errors = read(text)
        assert ([value for _, value in records], errors) == (objects, [])


@given(st.binary(max_size=60) | st.text('{}[]",:1a\\u0\n ', max_size=40).map(str.encode))
def test_any_bytes_give_records_or_a_clear_error(data):
    try:
        records, _ = read(decode_text(data))
    except InputError as error:
        assert "Save it as UTF-8" in str(error)
    else:
        assert all(isinstance(value, dict) for _, value in records)


@pytest.mark.parametrize(
    ("text", "cause"), [("[" * 100_000, "nested"), ("[" * 40 + "]" * 40, "nested"), ("9" * 5000, "digits")]
)
def test_json_past_the_limits_is_refused(text, cause):
    with pytest.raises(InputError, match=cause):
        parse_json(text)


def test_what_no_database_can_store_is_replaced():
    assert parse_json('["a\\u0000\\ud800", NaN]') == ["a\ufffd\ufffd", None]


def test_a_message_survives_storage_and_keeps_users_text_as_text():
    message = Message("%(key)s: %(cause)s", key="100%(x)s", cause=Message("bad"))
    stored = Message.from_json(json.loads(json.dumps(message.to_json())))
    assert stored.render(lambda template: template.replace("bad", "坏")) == "100%(x)s: 坏"


def test_a_small_file_of_a_great_many_values_is_refused_unparsed():
    with pytest.raises(InputError, match="at most 1,000,000 values"):
        parse_json("[" + "{}," * 600_000)
