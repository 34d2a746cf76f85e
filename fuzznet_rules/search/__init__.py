"""Whatever walks through positions, for `verify`, `playtest` and `compare`. Nothing that it finds is trusted."""
