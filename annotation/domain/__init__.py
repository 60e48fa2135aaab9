"""The rules and queries of human rating, which pages, the API, commands and jobs all call."""
