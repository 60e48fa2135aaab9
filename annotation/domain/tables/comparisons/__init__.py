"""Tables of side-by-side tests: choices between two systems, CMOS numbers and MUSHRA scores."""
