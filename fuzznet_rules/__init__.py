"""Write a tabletop game once; play it, prove things about it and publish it."""
