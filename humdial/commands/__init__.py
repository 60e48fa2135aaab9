"""One module for each subcommand of `humdial`, with a click `command`."""
