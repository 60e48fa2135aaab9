"""The rules of judges, verdicts and measurements, and the stages of a run that produce them."""
