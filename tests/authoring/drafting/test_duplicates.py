import random

import pytest

from authoring.drafting.duplicates import ALIKE, find_duplicates, word_pairs


def test_a_few_changed_words_or_characters_make_a_near_duplicate():
    texts = [
        "Can you tell me how to get from the station to the old harbour? Wait, say that again.",
        "请告诉我从火车站到老码头应该怎么走？等等，再说一遍。",
        "Can you tell me how to cook rice without a lid? Wait, say that again.",
        "请告诉我没有锅盖的时候米饭要怎么煮？等等，再说一遍。",
        "can you tell me how to get from the airport to the old harbour... Wait! Say that again",
        "请告诉我从飞机场到老码头应该怎么走，等等，再说一遍",
    ]
    assert find_duplicates(texts) == {4: 0, 5: 1}


@pytest.mark.parametrize("seed", range(5))
def test_it_finds_what_comparing_every_pair_finds(seed):
    dice, texts = random.Random(seed), []
    for _ in range(120):
        words = dice.choice(texts).split() if texts and dice.random() < 0.6 else []
        for _ in range(dice.randrange(4) if words else dice.randrange(25)):
            place = dice.randint(0, len(words))
            words[place : place + dice.randrange(2)] = dice.choice("abcdefghijkl")
        texts.append(" ".join(words))
    sets, expected = [word_pairs(text) for text in texts], {}
    for position, own in enumerate(sets):
        alike = [n for n in range(position) if n not in expected and len(own & sets[n]) >= ALIKE * len(own | sets[n])]
        if alike:
            expected[position] = alike[0]
    assert find_duplicates(texts) == expected and 10 < len(expected) < 110
