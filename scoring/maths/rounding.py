"""Rounding as the rules of a challenge mean it: in decimal, with halves going up."""

from decimal import Decimal
from fractions import Fraction

Number = float | Decimal | Fraction


def exactly(value: Number) -> Fraction:
    """A float stands for the decimal that it prints as: 72.15 is 7215/100, not the binary number just below."""
    return Fraction(str(value)) if isinstance(value, float) else Fraction(value)


def round_half_up(value: Number, decimals: int) -> Decimal:
    top, bottom = (Decimal(str(value)) if isinstance(value, float) else value).as_integer_ratio()
    whole = (2 * abs(top) * 10**decimals + bottom) // (2 * bottom)
    return Decimal(whole if top >= 0 else -whole).scaleb(-decimals)
