"""Which channel of an output is the system's."""

# The values of the importer's option "channel". The first two channels have no numbers, since people count them from
# 0 as often as from 1.
CHANNELS = ("left", "right", "3", "4", "5", "6", "7", "8", "mix")
