"""Rating that is done elsewhere: blinded kits go out, and tables of scores come in."""
