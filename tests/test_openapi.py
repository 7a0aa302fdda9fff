"""The API against what describes it: its page, the manual's examples, and Schemathesis."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from serving import INSULT

# For a long run: COMITY_TEST_EXAMPLES=300 pytest tests/test_openapi.py
EXAMPLES = os.environ.get("COMITY_TEST_EXAMPLES", "5")
THINGS_THAT_EXIST = """
dictionaries = { channels.values = ["examplefox"], items.values = [1, 2, 3] }
[parameters]
"path.channel" = { dictionary = "channels", probability = 0.7 }
"path.item" = { dictionary = "items", probability = 0.7 }
"""
MANUAL = (Path(__file__).parents[1] / "docs" / "server.md").read_text(encoding="utf-8")


def test_the_page_shows_every_route_and_loads_nothing(server):
    page, paths = server.http.get("/docs").text, server.http.get("/openapi.json").json()["paths"]
    assert [path for path in paths if f"<code>{path}</code>" not in page] == []
    assert not re.search("<script|<link|src=|https?://|&lt;code", page)
    assert set(re.findall('href="#(.*?)"', page)) <= set(re.findall('id="(.*?)"', page))


def holds(shown, real):
    """The manual shows some of an answer's fields."""
    if isinstance(shown, dict):
        return all(holds(value, real[key]) for key, value in shown.items())
    if isinstance(shown, list):
        return len(shown) == len(real) and all(map(holds, shown, real))
    return shown == real


@pytest.mark.skipif(not shutil.which("curl"), reason="there is no curl")
def test_the_manuals_examples_give_the_answers_shown(server):
    (helper,) = re.findall(r"^api\(\) \{.*?^\}", MANUAL, re.MULTILINE | re.DOTALL)
    examples = re.findall(r"^(api [^#`]*)# (.*)", MANUAL, re.MULTILINE)
    assert len(examples) == MANUAL.count("\napi ")
    settings = {"PATH": os.environ["PATH"], "URL": server.url, "KEY": server.key}
    for command, shown in examples:
        answer = subprocess.check_output(["sh", "-c", f"{helper}\n{command}"], env=settings, text=True)
        assert holds(json.loads(shown), json.loads(answer)), answer


def test_the_manual_names_every_metric(server):
    names = re.findall(r"# HELP (comity_\w+)", server.http.get("/metrics").text)
    assert [name for name in names if f"`{name}`" not in MANUAL and not name.endswith("_created")] == []


def test_schemathesis_finds_no_server_error_and_no_undocumented_answer(database, server, tmp_path):
    for author in "abc":
        server.say(f"{author}, {INSULT}", author)
    server.decide(1, "ban")
    server.call("POST", "/live", {"platform": "twitch", "target": "examplefox"})  # whose address is "nowhere"
    (tmp_path / "schemathesis.toml").write_text(THINGS_THAT_EXIST)
    server.call("PUT", "/terms", {"term": "turnip"})
    options = {
        "--header": f"Authorization: Bearer {server.key}",
        "--checks": "not_a_server_error,status_code_conformance,content_type_conformance,"
        "response_schema_conformance",
        "--phases": "fuzzing" if EXAMPLES == "5" else "coverage,fuzzing,stateful",
        "--max-examples": EXAMPLES,
        "--seed": "5",
        "--generation-database": "none",
        "--suppress-health-check": "all",
        "--request-timeout": "60",
        "--exclude-path": "/v1/events",  # its answer has no end
    }
    command = [sys.executable, "-m", "schemathesis.cli", "run", f"{server.url}/openapi.json"]
    command += [part for option in options.items() for part in option]
    run = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
    assert run.returncode == 0, run.stdout + run.stderr
