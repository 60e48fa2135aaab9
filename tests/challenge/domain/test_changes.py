from challenge.domain.changes import QUOTED_CHARACTERS, describe_changes, describe_protocol_changes


def test_a_table_in_a_list_is_named_by_its_key_and_only_changed_lines_are_quoted():
    old = '[[tasks]]\nkey = "b"\nprompt = """One\nTwo\nThree"""\nstrict = true'
    new = '[[tasks]]\nkey = "a"\n# A comment\n[[tasks]]\nkey = "b"\nprompt = """One\n2\nThree"""'
    assert list(map(str, describe_protocol_changes(old, new))) == [
        "tasks[b].prompt: from “Two” to “2”.",
        "tasks[b].strict: removed “Yes”.",
        "tasks[a].key: added “a”.",
    ]


def test_a_long_passage_is_quoted_around_its_change():
    (change,) = describe_changes(*({"Prompt": f"{'a' * 3000} {word} {'z' * 3000}"} for word in ("strict", "fair")))
    assert "a strict z" in change.params["old"]
    assert "a fair z" in change.params["new"]
    assert len(change.params["new"]) == QUOTED_CHARACTERS + 2
