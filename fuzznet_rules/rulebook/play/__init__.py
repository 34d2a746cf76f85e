"""The game in the browser: its compiled rules, what its scripts need to draw and tell it, and links into it."""
