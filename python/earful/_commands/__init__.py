"""The commands for sound designers. Each module has `register`, which adds its own to the parser."""
