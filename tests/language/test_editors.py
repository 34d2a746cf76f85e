import json
import re

from fuzznet_rules.language.parsing.driver import keywords


def test_the_textmate_grammar_has_exactly_the_keywords_of_the_language(root):
    folder = root / "editors/vscode"
    [entry] = json.loads((folder / "package.json").read_text(encoding="utf-8"))["contributes"]["grammars"]
    grammar = json.loads((folder / entry["path"]).read_text(encoding="utf-8"))
    lists = (re.match(r"\\b\(\?:([a-z|]+)\)", one["match"]) for one in grammar["repository"]["expression"]["patterns"])
    assert {word for found in lists if found for word in found[1].split("|")} == set(filter(str.isalpha, keywords()))
    assert grammar["scopeName"] == entry["scopeName"]
