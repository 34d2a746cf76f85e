"""One module for each command, and what only the commands use."""
