"""The kinds of system that are reached over a WebSocket. Each can be driven in full duplex and in turns."""
