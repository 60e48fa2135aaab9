"""Talking to an LLM judge: writing the prompt, sending the request and reading the answer."""
