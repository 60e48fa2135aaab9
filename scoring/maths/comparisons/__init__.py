"""The figures of side-by-side tests: shares, CMOS, strengths and MUSHRA means. docs/statistics.md has the formulas."""
