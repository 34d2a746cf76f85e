"""Keeps the designer's art that drawings refer to."""

import re
from base64 import b64encode

from fuzznet_rules.language.files.art import Art

_ADDRESS = re.compile(r"assets/art/[0-9a-f]+\.[a-z]+")


class ArtShelf:
    """Each picture has an address in the site, which follows from what it holds."""

    def __init__(self) -> None:
        self._art: dict[str, Art] = {}

    def address(self, art: Art) -> str:
        self._art[address := f"assets/art/{art.key}.{art.published.suffix}"] = art
        return address

    def files(self) -> dict[str, bytes]:
        return {address: art.published.data for address, art in self._art.items()}

    def embedded(self, text: str) -> str:
        """The text with the art itself in place of its addresses."""

        def data(found: re.Match[str]) -> str:
            art = self._art.get(found[0])
            return (
                f"data:{art.published.media_type};base64,{b64encode(art.published.data).decode()}" if art else found[0]
            )

        return _ADDRESS.sub(data, text)
