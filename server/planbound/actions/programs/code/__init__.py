"""What an entry of the catalogue cannot say as data. Each is imported only when a line needs it."""
