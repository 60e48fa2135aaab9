import pytest

from annotation.domain.monitoring.check_results import Checks, Tally
from annotation.domain.monitoring.concerns import check_concerns

pytestmark = pytest.mark.postgresql


@pytest.mark.parametrize(
    ("gold", "traps", "expected"),
    [
        ((1, 3), (0, 1), ["Failed 3 of 4 gold clips and traps."]),
        ((2, 3), (0, 1), []),
        ((10, 12), (5, 6), []),
        ((3, 6), (3, 3), ["Missed the known answer on 3 of 6 gold clips."]),
        ((2, 3), (0, 2), ["Ignored the instruction in 2 of 2 traps."]),
    ],
)
def test_failed_checks_add_up_to_one_flag_and_slips_to_none(gold, traps, expected):
    assert [str(concern.message) for concern in check_concerns(Checks(Tally(*gold), Tally(*traps)))] == expected
