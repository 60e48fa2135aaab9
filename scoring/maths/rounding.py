"""Rounding as the rules of a challenge mean it: in decimal, with halves going up."""

import math
from decimal import Decimal
from fractions import Fraction

Number = float | Decimal | Fraction


def exactly(value: Number) -> Fraction:
    """A float stands for the decimal that it prints as: 72.15 is 7215/100, not the binary number just below."""
    return Fraction(str(value)) if isinstance(value, float) else Fraction(value)


def round_half_up(value: Number, decimals: int) -> Decimal:
    scaled = exactly(value) * 10**decimals
    whole = math.floor(abs(scaled) + Fraction(1, 2))
    return Decimal(whole if scaled >= 0 else -whole).scaleb(-decimals)
