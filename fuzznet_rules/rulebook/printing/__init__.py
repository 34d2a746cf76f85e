"""What is printed, all set by Typst: each edition's PDF, and its cards as sheets and as pictures."""
