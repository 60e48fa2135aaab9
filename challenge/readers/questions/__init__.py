"""Questions and dialogues in JSON Lines, under any field names: the layout for EIBench and MULTI-Bench-style tests."""
