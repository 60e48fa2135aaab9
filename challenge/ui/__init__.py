"""What the pages of all apps share: the menu, forms, charts, downloads and template tags."""
