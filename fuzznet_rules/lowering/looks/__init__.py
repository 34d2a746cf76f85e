"""How the game looks: its pictures, the boards that no picture shows, and the faces of its cards and pieces."""
