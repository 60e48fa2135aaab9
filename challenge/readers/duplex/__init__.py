"""HumDial Track II packages, in the public, dev and blind layouts."""
