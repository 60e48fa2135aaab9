"""Each judge input chooses what the judge is shown of a response."""
