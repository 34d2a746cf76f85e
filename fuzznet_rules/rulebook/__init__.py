"""The checked rules and their verdicts as Markdown and SVG."""
