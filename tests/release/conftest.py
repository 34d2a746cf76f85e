from tests.rulebook.conftest import browser, playwright

__all__ = ["browser", "playwright"]
