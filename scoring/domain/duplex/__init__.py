"""Full-duplex results: Equation 2, and the pages that open each of its decisions to inspection."""
