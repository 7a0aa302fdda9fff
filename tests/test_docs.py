"""The manual's examples run, and its links lead somewhere."""

import re
import shutil
from pathlib import Path

import pytest

from comity import Moderator

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
# The last two need a server, and run among the tests of their APIs.
RUN_APART = [ROOT / "README.md", ROOT / "docs" / "openai.md", ROOT / "docs" / "perspective.md"]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL)


def test_the_readme_example_prints_what_it_says(capsys):
    (example,) = blocks(ROOT / "README.md", "python")
    exec(example, {})
    assert capsys.readouterr().out.strip() == example.rpartition("# ")[2].strip()


@pytest.mark.parametrize(
    "page",
    [page for page in PAGES if blocks(page, "python") and page not in RUN_APART],
    ids=lambda page: page.name,
)
def test_the_python_examples_hold(page, tmp_path, monkeypatch):
    """They make their own assertions."""
    monkeypatch.chdir(tmp_path)
    shutil.copy(ROOT / "examples" / "chat.log", "pond-2024-09-02.log")
    for example in blocks(page, "python"):
        exec(example, {})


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
