from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from scoring.maths.duplex.diagnostics import Reaction, find_reaction
from scoring.maths.duplex.states import MODEL_TRANSITIONS, count_transitions, trace_states


@pytest.mark.parametrize(
    ("system", "expected"),
    [
        ([(3, 8.4), (10.5, 12)], Reaction("stopped", 0.4, 0.5)),
        ([(3, 8.4)], Reaction("stopped", 0.4, None)),
        ([(3, 10.9)], Reaction("stopped", 2.9, None)),
        ([(3, 15), (16, 17)], Reaction("never_stopped")),
        ([(3, 6), (11, 12)], Reaction("already_silent", None, 1.0)),
        ([], Reaction("already_silent")),
    ],
)
def test_the_reaction_to_an_event(system, expected):
    assert find_reaction((8, 10), system) == expected


@pytest.mark.parametrize(
    ("user", "system", "turns", "path"),
    [
        ([(0, 2)], [(2.5, 20)], [(0, 2)], "listen speak"),
        ([(0, 2)], [(9, 20)], [(0, 2)], "listen idle speak"),
        ([(8, 20)], [(0, 8.4)], [(8, 20)], "speak dual listen"),
        ([(8, 9)], [(0, 20)], [(8, 9)], "speak dual speak"),
        ([(0, 2), (4, 20)], [], [(0, 20)], "listen wait listen"),
        ([(0, 2), (4, 20)], [], [(0, 2), (4, 20)], "listen idle listen"),
        ([(0, 2), (6, 20)], [(3, 5)], [(0, 20)], "listen wait speak wait listen"),
        ([], [], [], "idle"),
    ],
)
def test_the_state_path(user, system, turns, path):
    assert " ".join(stretch.state for stretch in trace_states(user, system, turns, 20)) == path


def test_cutting_in_is_counted_though_it_is_outside_the_model():
    counts = count_transitions(trace_states([(0, 5)], [(3, 8)], [(0, 5)], 8))
    assert counts == {("listen", "dual"): 1, ("dual", "speak"): 1}
    assert set(counts) - set(MODEL_TRANSITIONS) == {("listen", "dual")}


spans = st.lists(st.integers(0, 250), unique=True, max_size=10).map(
    lambda edges: [(start / 10, end / 10) for start, end in list(pairwise(sorted(edges)))[::2]]
)


@given(spans, spans, spans)
def test_a_trace_covers_the_recording_without_gaps_or_repeats(user, system, turns):
    trace = trace_states(user, system, turns, 20)
    assert (trace[0].start, trace[-1].end) == (0, 20)
    assert all(a.end == b.start and a.state != b.state for a, b in pairwise(trace))
