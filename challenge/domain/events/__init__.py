"""An event: its challenges, its teams and their registration."""
