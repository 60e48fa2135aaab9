"""Multi-turn dialogues in JSON Lines, with audio beside them: the layout of HumDial Track I."""
