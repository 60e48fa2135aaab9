"""What every part needs: messages and errors, limits, names, text, tables and packages. No Django."""
