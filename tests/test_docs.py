"""The manual's examples run, and its links lead somewhere."""

import re
from pathlib import Path

import pytest

from comity import Moderator

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL)


def test_the_readme_example_prints_what_it_says(capsys):
    (example,) = blocks(ROOT / "README.md", "python")
    exec(example, {})
    assert capsys.readouterr().out.strip() == example.rpartition("# ")[2].strip()


def test_the_python_example_holds():
    (example,) = blocks(ROOT / "docs" / "python.md", "python")
    names = {}
    exec(example, names)
    assert names["verdict"].flagged


def test_the_example_rules_do_what_their_comments_say(tmp_path):
    example, stream = blocks(ROOT / "docs" / "rules.md", "toml")
    (tmp_path / "rules.toml").write_text(example)
    thresholds = Moderator(rules=tmp_path / "rules.toml").thresholds
    assert thresholds.keys() == {"profanity", "harassment", "discrimination"}
    assert thresholds["harassment"] == 0.6
    (tmp_path / "stream.toml").write_text(stream)
    assert Moderator(rules=tmp_path / "stream.toml").check("it was the butler").violations == ["spoiler"]


def test_every_score_is_documented(moderator):
    page = (ROOT / "docs" / "rules.md").read_text(encoding="utf-8")
    assert [name for name in moderator.score_names if f"| `{name}` |" not in page] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_chat_example_holds():
    (example,) = blocks(ROOT / "docs" / "chat.md", "python")
    names = {}
    exec(example, names)
    assert names["verdict"].risk > 0
