import re
from collections import defaultdict

from tests.catalog import catalogue_entries, missing_messages


def test_every_word_that_a_browser_shows_exists_in_chinese():
    assert {message: place for (_, message), (_, place) in missing_messages().items()} == {}


def test_a_translation_has_the_same_placeholders_as_its_message():
    def names(text):
        return set(re.findall(r"%\((\w+)\)", text))

    wrong = [
        entry.msgid
        for _, entry in catalogue_entries()
        if names(entry.msgstr or entry.msgstr_plural[0]) != names(entry.msgid_plural or entry.msgid)
    ]
    assert wrong == []


def test_a_message_is_translated_once():
    files = defaultdict(list)
    for path, entry in catalogue_entries():
        files[entry.msgctxt, entry.msgid].append(path.name)
    assert {message: names for message, names in files.items() if len(names) > 1} == {}
