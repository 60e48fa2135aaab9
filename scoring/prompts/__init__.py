"""The page for supplying a judge prompt. It is here because it shows the effect on the scores before saving."""
