"""The machine side: the LLM judge, speech processing and scorers."""
