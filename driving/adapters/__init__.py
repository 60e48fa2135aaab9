"""One adapter for each kind of system. `humdial/plugins.py` lists them."""
