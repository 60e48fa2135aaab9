"""The pages that compare teams on a full-duplex challenge, and list its items."""
