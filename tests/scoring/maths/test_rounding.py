from decimal import Decimal
from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from scoring.maths.rounding import round_half_up


@pytest.mark.parametrize(
    ("value", "decimals", "expected"),
    [
        (72.15, 1, "72.2"),
        (2.675, 2, "2.68"),
        (0.5, 0, "1"),
        (-0.125, 2, "-0.13"),
        (Decimal("4.265"), 2, "4.27"),
        (Fraction(4265, 1000) - Fraction(1, 10**30), 2, "4.26"),
        (3, 2, "3.00"),
        (-0.001, 2, "0.00"),
    ],
)
def test_halves_go_up_in_decimal(value, decimals, expected):
    assert str(round_half_up(value, decimals)) == expected


@given(st.decimals(min_value=0, max_value=1000, places=6), st.integers(0, 5))
def test_rounding_equals_the_decimal_module(value, decimals):
    assert round_half_up(value, decimals) == value.quantize(Decimal(1).scaleb(-decimals), rounding="ROUND_HALF_UP")
