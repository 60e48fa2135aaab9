"""Each scorer measures one response from its audio or text, with no judge and no database."""
