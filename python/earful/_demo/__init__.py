"""`earful demo`: its bank, its script and its picture."""
