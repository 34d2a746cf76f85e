"""Each edition as a PDF, set by Typst: its book, and its components to cut out."""
