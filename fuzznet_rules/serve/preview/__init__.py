"""The designer's pages, which are built again at each save."""
