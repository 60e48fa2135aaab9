"""What the clients of judges, transcribers and live systems share."""
