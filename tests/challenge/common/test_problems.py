from typing import Annotated

import pytest
from django.utils import translation
from pydantic import Field, TypeAdapter, ValidationError

from challenge.common.problems import InputError, Message
from challenge.protocol import parse_protocol, read_protocol_source
from challenge.protocol.validation_messages import describe_cause, spelled
from challenge.ui.tags.text import say


def test_a_line_of_typed_text_is_named_in_words():
    error = InputError("Failed", line=2)
    assert (str(error), str(InputError("Failed", file="a.csv", line=2))) == ("Line 2: Failed", "a.csv:2: Failed")
    with translation.override("zh-hans"):
        assert say(error).startswith("第 2 行")


@pytest.mark.parametrize(
    ("shape", "value", "said"),
    [
        (Annotated[str, spelled("[a-z]+", Message("use letters"))], "a\n", "“a\n” is not allowed: use letters"),
        (Annotated[str, Field(pattern="^[a-z]+$")], "1", "(It is not written in the form that this key takes)"),
        (Annotated[float, Field(ge=0)], -1, "(Input should be greater than or equal to 0)"),
    ],
)
def test_a_wrong_value_is_explained_without_a_regular_expression(shape, value, said):
    with pytest.raises(ValidationError) as caught:
        TypeAdapter(shape).validate_python(value)
    cause = describe_cause(caught.value.errors()[0])
    assert str(Message.from_json(cause.to_json())).endswith(said)


def test_a_protocols_misspelt_name_and_language_are_explained_in_words():
    source = read_protocol_source("humdial-track1").replace('"humdial-track1"', '"our track"').replace('["zh"', '["ZH"')
    with pytest.raises(InputError) as caught:
        parse_protocol(source)
    assert str(caught.value).splitlines() == [
        "name: “our track” is not allowed: use letters, digits, _ . and -, and begin with a letter or a digit.",
        "languages[1]: “ZH” is not allowed: use a language code in lower case, such as zh, en or zh-hans.",
    ]
