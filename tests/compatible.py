"""What the tests of the compatible APIs share."""

import json
import re
from pathlib import Path

import pytest
import serving

ANALYZE, SUGGEST = "/v1alpha1/comments:analyze", "/v1alpha1/comments:suggestscore"


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """One server for the tests of a file that change nothing in it."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("COMITY_HOME", str(tmp_path_factory.mktemp("site")))
        patch.delenv("COMITY_DATABASE_URL", raising=False)
        with serving.running() as running:
            yield running


def send(server, body, path=ANALYZE, key=None):
    """With the key in the URL alone. Unlike httpx, `json.dumps` can write a lone surrogate."""
    content = body if isinstance(body, str | bytes) else json.dumps(body)
    with serving.client(server.url) as http:
        return http.post(path, content=content, params={"key": server.key if key is None else key})


def asking(text, *attributes, **more):
    wanted = {name: {} for name in attributes or ["TOXICITY"]}
    return {"comment": {"text": text}, "requestedAttributes": wanted, **more}


def analyzed(server, text, *attributes, **more):
    answer = send(server, asking(text, *attributes, **more))
    assert answer.status_code == 200, answer.text
    return answer.json()


def summary(answer, attribute="TOXICITY"):
    return answer["attributeScores"][attribute]["summaryScore"]["value"]


def run_example(page, server):
    """Run a page's Python example against the server, and return its names."""
    text = (Path(__file__).parents[1] / "docs" / page).read_text(encoding="utf-8")
    (example,) = re.findall(r"```python\n(.*?)```", text, re.DOTALL)
    exec(example.replace("http://127.0.0.1:8750", server.url).replace("KEY", server.key), names := {})
    return names
