"""Full-duplex mathematics: from what happened on each item to the components of Equation 2, and what lies beside it."""
