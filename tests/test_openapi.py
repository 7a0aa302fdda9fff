"""The OpenAPI document, its page, and Schemathesis over all of it."""

import os
import re
import subprocess
import sys

from serving import INSULT

# For a long run: COMITY_TEST_EXAMPLES=300 pytest tests/test_openapi.py
EXAMPLES = os.environ.get("COMITY_TEST_EXAMPLES", "5")


def operations(server):
    paths = server.http.get("/openapi.json").json()["paths"]
    return [(path, operation) for path, methods in paths.items() for operation in methods.values()]


def test_the_page_shows_every_route_and_loads_nothing(server):
    page = server.http.get("/docs").text
    assert [path for path, _ in operations(server) if f"<code>{path}</code>" not in page] == []
    assert not re.search("<script|<link|src=|https?://|&lt;code", page)
    assert set(re.findall('href="#(.*?)"', page)) <= set(re.findall('id="(.*?)"', page))


def test_every_answer_in_json_has_a_named_shape(server):
    for path, operation in operations(server):
        answer = next(iter(operation["responses"].values())).get("content", {}).get("application/json")
        assert not answer or path == "/healthz" or "$ref" in str(answer["schema"]), path


def test_schemathesis_finds_no_server_error_and_no_undocumented_answer(database, server, tmp_path):
    """The first ids and the channel "0" exist, since those are what it tries most."""
    for author in "abc":
        server.say(f"{author}, {INSULT}", author, "0", id="0")
        server.say(INSULT, author, author)
    server.decide(1, "ban")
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
