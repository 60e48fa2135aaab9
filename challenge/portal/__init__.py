"""What a team sees and does: inputs, submissions, deadline and attempts."""
