"""Message files in JSON."""

import json
import random

import pytest
from pretend import copying, scrambling, translated


@pytest.mark.parametrize(
    "after",
    [
        '{"a":"RED" ,\r\n\t"b": {"c:": ["A \\"CAR\\"", 1.50, null, "É"], "d": ""}}',
        '{"a": {"message": "RED", "description": "a note", "placeholders": {"n": {"content": "x"}}}}',
        '[{"id": "key", "defaultMessage": "RED", "description": "a note"}]',
        '{"a": {"message": "RED", "description": "A NOTE"}, "b": "CAR"}',
        '{"$schema": "x", "@@locale": "fr", "a": "RED", "@a": {"description": "a note"}}',
        '{"a": "\\u00c9T\\u00c9"}',
    ],
    ids=["nested", "extension", "formatjs", "not-records", "flutter", "escaped"],
)
def test_only_the_messages_change(after):
    before = after.replace('"fr"', '"en"').replace("u00c9", "u00e9").lower().replace("tmess", "tMess")
    assert translated("json", before) == after


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('{\n"a": "b",\n}', "line 3, column 1"),
        ("{\n// a\n}", "line 2"),
        ("[" * 100_000, "more than 100 deep"),
    ],
    ids=["comma", "comment", "deep"],
)
def test_a_bad_file_names_its_line(text, cause):
    with pytest.raises(ValueError, match=cause):
        translated("json", text)


def drawn_tree(rng, depth=0):
    def text():
        return "".join(rng.choices(["a", " ", '"', "\\", ":", "{", "]", "é", "\n", "😀", "\u2028"], k=5))

    if depth > 2 or (depth and rng.random() < 0.5):
        return rng.choice([text(), text(), 1.5, None])
    items = [drawn_tree(rng, depth + 1) for _ in range(4)]
    return rng.choice([items, {text(): item for item in items}])


def shape(tree):
    if isinstance(tree, dict):
        return [(key, shape(item)) for key, item in tree.items()]
    return list(map(shape, tree)) if isinstance(tree, list) else str if isinstance(tree, str) else tree


@pytest.mark.parametrize("seed", range(30))
def test_any_file_with_any_model(seed):
    rng = random.Random(seed)
    tree = {"first": "red car", "rest": drawn_tree(rng)}
    text = json.dumps(tree, indent=rng.choice([None, 2, "\t"]), ensure_ascii=rng.random() < 0.5)
    assert translated("json", text, copying) == text
    result = json.loads(translated("json", text, scrambling))
    assert result != tree and shape(result) == shape(tree)
