"""Oddities of published vocabularies that transformers never writes into a generated one."""

import json
import shutil

from daemon import TOY_MARIAN, Daemon


def test_a_piece_may_hold_nul(tmp_path):
    """As seven of m2m100_418M's do."""
    folder = shutil.copytree(TOY_MARIAN, tmp_path / "model")
    ids = json.loads((folder / "vocab.json").read_text())
    ids["\0"], ids["\\u0000"] = ids.pop("z"), ids.pop("q")
    (folder / "vocab.json").write_text(json.dumps(ids))
    with Daemon([folder]) as daemon:
        replies = daemon.post("tokenize", text=["a\0b", "a\ufdd0b"], guards=False)
        assert [ids["\0"] in reply["source"]["ids"] for reply in replies] == [True, False]
        written = [ids["a"], ids["\0"], ids["\\u0000"]]
        reply = daemon.post("attention", text="a", target_ids=written, guards=False)
        assert reply["target"]["text"] == "a\0\\u0000"
