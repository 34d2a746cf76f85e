"""The faces of cards and pieces, the designer's art, and how the table speaks to a player."""

import struct
import zlib
from io import BytesIO
from xml.etree import ElementTree

import pytest
from PIL import Image

from fuzznet_rules.game.positions import Playable, cells_of
from fuzznet_rules.ir import build
from fuzznet_rules.ir.domains import PLAYER
from fuzznet_rules.ir.statements import Shown
from fuzznet_rules.ir.variant import variant, variants
from fuzznet_rules.language import limits
from fuzznet_rules.language.diagnostics import RulesError
from fuzznet_rules.language.ruleset import read_rules
from fuzznet_rules.lowering import compile_everything, compile_game
from fuzznet_rules.rulebook.drawing.art_shelf import ArtShelf
from fuzznet_rules.rulebook.drawing.faces import FaceDrawer
from fuzznet_rules.rulebook.drawing.svg import Easel
from fuzznet_rules.view.stencils import Filling, Stencils

CARDS = """
kind Type: beast, spell
kind Card with attack: 0 to 9, cost: 0 to 9, life: 0 to 9, type: Type, printed: 1 to 9, effect: text:
    wolf: 3, 2, 0, beast, 2, "Bites <b>twice</b>."
    bolt: 0, 1, 0, spell, 1, ""
state stock: pile of Card = card.printed of each card in Card
turn: choose wait
"""
SVG = '<svg xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink" viewBox="0 0 10 10">{}</svg>'


def picture(size=(40, 30), form="PNG", mode="RGB", **options):
    Image.new("RGB", size, "red").convert(mode).save(written := BytesIO(), form, **options)
    return written.getvalue()


def claiming(width, height):
    """A PNG whose header gives that size."""
    header = b"IHDR" + struct.pack(">II", width, height) + (data := picture())[24:29]
    return data[:12] + header + struct.pack(">I", zlib.crc32(header)) + data[33:]


@pytest.fixture
def faces(write_rules):
    """The faces of what lies on the table, once `check` has passed the rules."""

    def of(text, files=()):
        path = write_rules(text)
        for name, data in dict(files).items():
            (path.parent / name).parent.mkdir(exist_ok=True)
            (path.parent / name).write_bytes(data if isinstance(data, bytes) else data.encode())
        compile_everything(rules := read_rules(path), variants(rules))
        playable = Playable(compile_game(rules, variant(rules), narrated=True))
        zones = playable.table.describe(cells_of(playable.start()))["zones"]
        return [
            playable.table.faces[card["face"]] for zone in zones for place in zone["places"] for card in place["cards"]
        ]

    return of


def refusal(faces, *rules):
    with pytest.raises(RulesError) as refused:
        faces(*rules)
    return refused.value.diagnostics[0]


def test_a_face_comes_from_the_attributes(faces):
    wolf, bolt = faces(CARDS)
    assert wolf.words == "Wolf. cost 2. Beast. Attack: 3. Bites <b>twice</b>" and bolt.words == "Bolt. cost 1. Spell"
    assert wolf.colour != bolt.colour


def test_a_show_changes_only_what_it_gives_and_its_text_stays_text(faces, write_rules):
    look = """show card in Card:
    text "Hits for {card.attack}" if card.attack > 0
    text "{card.effect}"
    colour "skyblue" if card.type == spell
    colour "#123"
    size "70 x 120,5 mm"
show {bolt}:
    name "Lightning"
"""
    wolf, bolt = faces(CARDS + look)
    assert (wolf.text, wolf.colour, wolf.size) == ("Hits for 3\nBites <b>twice</b>.", "#112233", (70, 120.5))
    assert (bolt.words, bolt.colour) == ("Lightning. cost 1. Spell", "#87ceeb")
    rules = read_rules(write_rules(CARDS))
    svg = ElementTree.fromstring(Easel(compile_game(rules, variant(rules)), ArtShelf()).faces.svg(wolf))
    assert "<b>twice</b>." in "".join(svg.itertext()) and not svg.findall(".//b")


@pytest.mark.parametrize(
    "kind",
    [
        "kind Rank: ten, queen\nkind Suit: hearts\nkind Card = rows of rank in Rank, suit in Suit",
        "kind Suit: hearts\nkind Card = rows of suit in Suit, rank in {10, 12}",
        "kind Card: TH, QH",
        "kind Card: ten_of_hearts, queen_of_hearts",
        'kind Card with sign: text:\n    low: "10\u2665"\n    high: "Q\u2661"',
    ],
)
def test_playing_cards_are_known_however_they_are_named(faces, kind):
    found = faces(f"{kind}\nshow Card as playing cards\nstate pack: pile of Card = Card\nturn: choose wait")
    assert [face.standard for face in found] == [("10", "hearts"), ("Q", "hearts")]


def test_dice_are_only_the_numbers_that_the_rule_names(faces):
    state = "kind Face = 1 to 6\nstate dice[1 to 2]: 0 to 6 = 4\nstate last: Face = 5\n"
    state += "state coins: 1 to 6 = 3\nturn: choose wait\n"
    assert [face.standard for face in faces(state + "show dice as dice")] == [("4",), ("4",)]
    assert [face.standard for face in faces(state + "show Face as dice")] == [("5",)]


@pytest.mark.parametrize(
    ("look", "message", "place"),
    [
        ("show Card as playing card", "nothing can be shown as `playing card`", "show Card as playing card"),
        (
            "show Card as chess pieces",
            "it isn't clear which of the chess pieces `wolf` is",
            "show Card as chess pieces",
        ),
        ('show Card:\n    color "red"', "a face has no `color`", "color"),
        ("show Card:\n    colour red", "these words need quotation marks", "red"),
        ('show Card:\n    colour "reddish"', "`reddish` is not a colour", '"reddish"'),
        ('show Card:\n    size "huge"', "`huge` is not a size", '"huge"'),
        ('show Card:\n    size "6 by 9"', "from 15 to 180 millimetres", '"6 by 9"'),
        ('show Card:\n    corner "1"\n    corner "2"\n    corner "3"', "Wolf would have more than two corners", '"3"'),
        ('show Card:\n    text "{count(stock)}"', "before the game starts", "count(stock)"),
    ],
)
def test_a_mistake_in_a_show_is_located(faces, look, message, place):
    found = refusal(faces, f"{CARDS}{look}\n")
    assert message in found.message and found.span.text.strip() == place


def with_art(name):
    return f'{CARDS}show Card:\n    art "{name}"\n'


@pytest.mark.parametrize(
    ("name", "data", "message"),
    [
        ("other.png", b"", "there is no such file as `a.png`"),
        ("a.png", b"", "is not a picture that can be read"),
        ("a.png", picture()[:-30], "is damaged"),
        ("a.jpg", picture((400, 300), "JPEG")[:-900], "is damaged"),
        ("a.png", claiming(9000, 9000), "has too many pixels"),
        ("a.png", claiming(90_000, 90_000), "has too many pixels"),
        ("a.svg", "<svg><g></svg>", "is damaged: mismatched tag: line 1"),
        ("a.svg", "<html/>", "is not an SVG picture"),
        ("a.svg", "<svg/>", "doesn't say how large it is"),
        ("a.svg", SVG.format('<image xlink:href="photo.png"/>'), "needs something from outside itself: photo.png"),
        ("a.svg", SVG.format("<style>@import 'https://example.org/a.css';</style>"), "needs something from outside"),
        ("a.svg", SVG.format("<g>" * 200 + "</g>" * 200), "nested too deeply"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "",
)
def test_a_missing_damaged_or_huge_picture_is_a_located_error(faces, name, data, message):
    named = name.replace("other", "a")
    found = refusal(faces, with_art(named), {name: data})
    assert message in found.message and found.span.text == f'"{named}"'


def test_a_picture_of_too_many_bytes_is_refused(faces, monkeypatch):
    monkeypatch.setattr(limits, "PICTURE_BYTES", 50)
    assert "too many bytes" in refusal(faces, with_art("a.png"), {"a.png": picture()}).message


def test_nothing_outside_the_rules_folder_is_read(faces, write_rules, tmp_path_factory):
    (outside := tmp_path_factory.mktemp("elsewhere") / "a.png").write_bytes(picture())
    (write_rules("").parent / "link.png").symlink_to(outside)
    for name in (str(outside), f"../{outside.parent.name}/a.png", "link.png", "https://example.org/a.png"):
        assert "inside the rules' own folder" in refusal(faces, with_art(name)).message


def test_an_svg_is_published_with_nothing_that_runs(faces):
    inside = """<script>alert(1)</script><foreignObject><p xmlns="http://www.w3.org/1999/xhtml"/></foreignObject>
        <a xlink:href="javascript:alert(2)"><rect id="r" width="5" height="5" onclick="alert(3)" ONLOAD="alert(4)"/></a>
        <use xlink:href="#r"><set attributeName="href" to="javascript:alert(5)"/></use>"""
    data = faces(with_art("a.svg"), {"a.svg": "\ufeff" + SVG.format(inside)})[0].art.published.data
    assert b"alert" not in data
    assert [one.tag.partition("}")[2] for one in ElementTree.fromstring(data).iter()] == ["svg", "g", "rect", "use"]


def test_a_photograph_is_published_upright_and_smaller_without_its_notes(faces):
    (notes := Image.Exif()).update({0x0112: 6, 0x010E: "taken at home"})
    files = {
        "Art/Wolf.JPG": picture((4000, 2000), "JPEG", exif=notes),
        "Art/bolt.jpg": picture(form="JPEG", mode="CMYK"),
    }
    wolf, bolt = (
        face.art.published.data for face in faces(f'{CARDS}show card in Card:\n    art "art\\{{card}}.jpg"\n', files)
    )
    assert Image.open(BytesIO(wolf)).size == (800, 1600) and b"at home" not in wolf
    assert Image.open(BytesIO(bolt)).getpixel((5, 5)) == pytest.approx((255, 0, 0), abs=4)


def test_an_edition_that_removes_a_picture_loses_the_show_that_names_it(faces):
    rules = 'picture p "P":\n    show grid across 1 to 2\nshow Card:\n    art p\n'
    rules += "edition a\nedition b extends a:\n    remove p\n"
    assert faces(CARDS + rules)[0].art.name == "p"


def test_prose_shows_the_designers_pictures(write_rules, book_of):
    path = write_rules("> # One\n> ![A <wolf>](<my art.png>)\n" + CARDS)
    with pytest.raises(RulesError, match=r"there is no such file as `my art\.png`"):
        book_of(read_rules(path))
    (path.parent / "my art.png").write_bytes(picture())
    book = book_of(read_rules(path))
    [address] = book.library.cache.art.files()
    assert f'<img src="{address}" alt="A &lt;wolf&gt;" class="art"' in book.pages["index.md"]
    assert 'aria-label="Wolf. cost 2. Beast.' in book.pages["index.md"]


def test_check_warns_of_a_missing_picture_in_prose_at_its_own_line(write_rules):
    prose = "> # One\n> `![a](code.png)` ![b](https://example.org/b.png)\n> ![c](lost.png)\n"
    rules = read_rules(write_rules(prose + CARDS))
    found = [one for one in compile_everything(rules, variants(rules)) if one.code == "unreadable-file"]
    assert [(one.severity, one.span.text) for one in found] == [("warning", "lost.png")]


FILES = """
kind Card with cost: 0 to 9, picture: text:
    wolf: 1, "a.png"
    bolt: 2, ""
state stock: pile of Card = Card
turn: choose wait
show card in Card:
    {} "art/{{card.picture}}"
"""


def test_only_a_front_takes_the_place_of_the_words_and_an_empty_cell_is_no_picture(faces):
    files, drawer = {"art/a.png": picture((50, 70))}, FaceDrawer(ArtShelf(), None)
    for word, has_words in (("art", True), ("front", False)):
        wolf, bolt = map(drawer.drawing, faces(FILES.format(word), files))
        assert ("Wolf" in wolf) == has_words and "<image" in wolf and "<image" not in bolt and "Bolt" in bolt


def test_a_missing_picture_names_its_card_and_the_file_that_differs_in_its_ending(faces):
    with pytest.raises(RulesError, match=r"(?s)(?=.*this is for wolf)(?=.*did you mean `a\.jpg`)"):
        faces(FILES.format("art"), {"art/a.jpg": picture(form="JPEG"), "art/b.png": picture()})


def test_cards_that_are_declared_above_the_first_heading_follow_it_without_their_files(write_rules, book_of):
    text = (
        FILES.format("caption")
        .replace("turn:", "> # Welcome\n> Hello.\nturn:")
        .replace("show card in Card", "show Card")
    )
    page = book_of(read_rules(write_rules(text.replace("art/{card.picture}", "Beast")))).pages["index.md"]
    assert (
        page.index("Hello.") < page.index("Wolf") and "a.png" not in page.partition("<table")[2].partition("</table")[0]
    )


def test_a_wide_range_is_not_gone_through(faces):
    assert [face.name for face in faces(CARDS + "state debt: 0 to 1000000000\n")] == ["Wolf", "Bolt"]


def test_hidden_cards_have_one_back_even_if_the_rules_give_several(write_rules):
    text = (
        CARDS.replace("in Card\n", "in Card, seen by nobody\n") + 'show card in Card:\n    back "red" if card == wolf\n'
    )
    playable = Playable(compile_game(rules := read_rules(write_rules(text)), variant(rules)))
    [[place]] = (zone["places"] for zone in playable.table.describe(cells_of(playable.start()), 1)["zones"])
    assert (place["lay"], place["count"], place["cards"], playable.table.faces[place["back"]].back.colour) == (
        "stack",
        3,
        None,
        "",
    )


@pytest.mark.parametrize(
    ("text", "to_them"),
    [
        ("{1} plays the king", "you play the king"),
        ("{1} passes, and {2} tries", "you pass, and seat 2 tries"),
        ("{2} passes, and {1} tries", "seat 2 passes, and you try"),
        ("{1} has none, so {1} is out and loses a life", "you have none, so you are out and lose a life"),
        ("{1} tests it, and fails", "you test it, and fail"),
        ("{1} takes the apples and pears", "you take the apples and pears"),
        ("{1} also goes, but doesn't stay", "you also go, but don't stay"),
        ("{1} dies", "you die"),
        ("{2} shows {1} their cards", "seat 2 shows you your cards"),
        ("{2} gives {1} coins", "seat 2 gives you coins"),
        ("{2} sees {1}'s hand", "seat 2 sees your hand"),
        ("{2} asks if {1} holds it", "seat 2 asks if you hold it"),
        ("{1} passed it earlier", "you passed it earlier"),
    ],
)
def test_a_sentence_is_addressed_to_the_watcher(text, to_them):
    pieces = text.replace("}", "{").split("{")
    parts = tuple(
        Shown(PLAYER, ((build.TRUE, build.const(int(one))),)) if at % 2 else one for at, one in enumerate(pieces) if one
    )
    stencil = (stencils := Stencils(2)).addressed(parts)
    assert Filling(stencils, (), you=1)(stencil) == to_them
    assert Filling(stencils, ())(stencil) == text.format(None, "seat 1", "seat 2")
