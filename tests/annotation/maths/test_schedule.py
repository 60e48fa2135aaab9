from collections import Counter
from random import Random

from hypothesis import given
from hypothesis import strategies as st

from annotation.maths.schedule import check_is_due, even_share, order_teams


@given(st.integers(1, 500), st.lists(st.integers(0, 200), min_size=1, max_size=12))
def test_the_even_share_is_the_lowest_quota_that_fills_the_places(places, loads):
    def room(quota):
        return sum(max(0, quota - load) for load in loads)

    share = even_share(places, loads)
    assert room(share - 1) < places <= room(share)


def places_of_checks(secret):
    places = []
    for real_clips in range(201):
        if check_is_due(real_clips, len(places), 5, secret):
            places.append(real_clips)
    return places


def test_one_check_falls_in_every_block_at_a_place_that_differs_by_block_and_rater():
    places = places_of_checks("one rater")
    assert [(place - 1) // 20 for place in places] == list(range(10))
    assert len({place % 20 for place in places}) > 4
    assert places != places_of_checks("another")


def test_the_order_of_teams_is_no_fixed_cycle_when_the_panel_has_rated_them_unevenly():
    rng = Random(1)
    orders = Counter(tuple(order_teams({1: 10, 2: 11, 3: 40}, {}, rng)) for _ in range(300))
    assert len(orders) == 6
    assert max(orders.values()) < 120
