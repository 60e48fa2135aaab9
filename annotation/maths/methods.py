"""The three methods of a side-by-side test, for code that has no Django, and the scale of an answer in each."""

PREFERENCE, CMOS, MUSHRA = "preference", "cmos", "mushra"
CMOS_REACH = 3
SCALES = {PREFERENCE: (-1, 1), CMOS: (-CMOS_REACH, CMOS_REACH), MUSHRA: (0, 100)}
