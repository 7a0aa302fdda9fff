"""Every refusal under Perspective's paths has Google's body."""

import json
from contextlib import closing
from http.client import HTTPConnection

import pytest
import serving
from compatible import ANALYZE, SUGGEST, asking, send
from hypothesis import given, settings
from hypothesis import strategies as st

from comity.server.limits import Limits

OWN = "type.googleapis.com/google.commentanalyzer.v1alpha1.Error"
BOTH_CONTEXTS = {"entries": [{"text": "a"}], "article_and_parent_comment": {"article": {"text": "b"}}}


def error_of(answer, code, status):
    error = answer.json()["error"]
    assert (answer.status_code, error["code"], error["status"]) == (code, code, status)
    return error


@pytest.mark.parametrize(
    ("body", "kind", "message"),
    [
        (asking(""), "COMMENT_EMPTY", "Comment must be non-empty."),
        (asking(None), "COMMENT_EMPTY", "Comment must be non-empty."),
        ("", "COMMENT_EMPTY", "Comment must be non-empty."),
        (
            asking("é" * 10_240 + "!"),
            "COMMENT_TOO_LONG",
            "Comment text was too many bytes. Value (20481) exceeded limit (20480).",
        ),
        ({"comment": {"text": "hi"}}, "NO_REQUESTED_ATTRIBUTES", "Missing requested_attributes"),
        (asking("hi", requestedAttributes={}), "NO_REQUESTED_ATTRIBUTES", "Missing requested_attributes"),
        (asking("hi", "INSULT", "INCOHERENT"), "INVALID_REQUEST", "Unknown requested attribute: INCOHERENT"),
        (
            asking("hi", "TOXICTY", dropUnsupportedAttributes=True),
            "INVALID_REQUEST",
            "Unknown requested attribute: TOXICTY",
        ),
        (
            asking("hi", requestedAttributes={"THREAT": {"scoreType": "RAW"}}),
            "INVALID_REQUEST",
            "Requested score type RAW is not supported by attribute THREAT",
        ),
        (
            asking("", comment={"text": "<b>hi</b>", "type": "HTML"}),
            "INVALID_REQUEST",
            "Currently, only 'PLAIN_TEXT' comments are supported",
        ),
        (asking("", comment={"text": "hi", "type": "PDF"}), "INVALID_REQUEST", "Unknown text type"),
        (
            asking("hi", context=BOTH_CONTEXTS),
            "INVALID_REQUEST",
            "Context can have either entries or article_and_parent_comment, but both fields were populated.",
        ),
    ],
    ids=range(12),
)
def test_a_request_that_is_not_valid(site, body, kind, message):
    error = error_of(send(site, body), 400, "INVALID_ARGUMENT")
    assert (error["message"], error["details"]) == (message, [{"@type": OWN, "errorType": kind}])


@pytest.mark.parametrize(
    ("body", "field", "code"),
    [
        (asking("ты тупой урод"), "detectedLanguages", "ru"),
        (asking("спасибо за стрим"), "detectedLanguages", "ru"),
        (asking("muchas gracias por el artículo, me gustó mucho leerlo"), "detectedLanguages", "es"),
        (asking("hello", languages=["fr"]), "requestedLanguages", "fr"),
        (asking("hello", languages=["en", "pt-BR"]), "requestedLanguages", "pt-BR"),
    ],
)
def test_another_language_is_refused_by_name(site, body, field, code):
    error = error_of(send(site, body), 400, "INVALID_ARGUMENT")
    assert error["message"] == f"Attribute TOXICITY does not support request languages: {code}"
    assert error["details"] == [
        {
            "@type": OWN,
            "errorType": "LANGUAGE_NOT_SUPPORTED_BY_ATTRIBUTE",
            "languageNotSupportedByAttributeError": {field: [code], "attribute": "TOXICITY"},
        }
    ]


@pytest.mark.parametrize(
    "body",
    ["{", "[1]", "[" * 100_000, "9" * 5000, "{a: '" + "\\'" * 100_000, '{"comment": "hi"}', asking(["hi"])],
    ids=range(7),
)
def test_a_broken_body(site, body):
    error = error_of(send(site, body), 400, "INVALID_ARGUMENT")
    assert error["message"].startswith("Invalid JSON payload received.")


def test_no_body_is_a_server_error(site):
    names = st.sampled_from(
        [
            *(
                "comment",
                "text",
                "type",
                "requestedAttributes",
                "attributeScores",
                "TOXICITY",
                "summaryScore",
            ),
            *(
                "spanScores",
                "score",
                "value",
                "scoreThreshold",
                "scoreType",
                "languages",
                "context",
                "entries",
            ),
            *("clientToken", "communityId", "spanAnnotations", "\ud800"),
        ]
    )
    plain = st.none() | st.booleans() | st.integers() | st.floats() | names
    values = st.recursive(plain, lambda inner: st.lists(inner) | st.dictionaries(names, inner), max_leaves=5)
    valid = asking("hi", attributeScores={"TOXICITY": {"summaryScore": {"value": 1}}})

    @given(st.dictionaries(names, values, max_size=3), st.sampled_from([ANALYZE, SUGGEST]))
    @settings(max_examples=80, deadline=None, database=None)
    def answered(changes, path):
        assert send(site, valid | changes, path).status_code in (200, 400)

    answered()


@pytest.mark.parametrize("path", [ANALYZE, SUGGEST])
def test_keys(site, path):
    error = error_of(send(site, asking("hi"), path, key="wrong"), 400, "INVALID_ARGUMENT")
    assert error["message"] == "API key not valid. Please pass a valid API key."
    assert error["details"][0]["reason"] == "API_KEY_INVALID"
    error_of(send(site, asking("hi"), path, key=""), 403, "PERMISSION_DENIED")
    watcher = site.add_key(path.rpartition(":")[2], "metrics")
    assert "score" in error_of(send(site, asking("hi"), path, watcher), 403, "PERMISSION_DENIED")["message"]


@pytest.mark.parametrize("path", [ANALYZE, "/v1alpha1/comments:other", "/$discovery/rest?version=v2"])
def test_what_is_not_there(site, path):
    error_of(site.http.get(path), 404, "NOT_FOUND")


def test_a_wrong_address_is_explained_and_counted_for_a_known_key(server):
    assert send(server, asking("hi")).is_success
    assert send(server, asking("hi"), "/comments:analyze", "wrong").status_code == 404
    assert "/v1alpha1" in send(server, asking("hi"), "/comments:analyze").text
    counted = [line for line in server.http.get("/metrics").text.splitlines() if "refusals_total{" in line]
    assert counted == ['comity_refusals_total{caller="admin",cause="wrong address"} 1.0']


def test_the_limits_are_worded_as_googles_and_counted_by_key():
    with serving.running(Limits(rate=1, body_bytes=1000)) as server:
        refused = serving.until(lambda: (answer := send(server, asking("hi"))).is_error and answer)
        (detail,) = error_of(refused, 429, "RESOURCE_EXHAUSTED")["details"]
        assert detail["@type"] == "type.googleapis.com/google.rpc.ErrorInfo"
        assert (detail["reason"], refused.headers["retry-after"]) == ("RATE_LIMIT_EXCEEDED", "1")
        error_of(send(server, asking("a" * 1000)), 400, "INVALID_ARGUMENT")
        counted = server.http.get("/metrics").text
    for cause in ("body too large", "rate"):
        assert f'comity_refusals_total{{caller="admin",cause="{cause}"}} 1.0' in counted


def test_overload():
    with serving.running(Limits(requests=0)) as server:
        error_of(send(server, asking("hi")), 503, "UNAVAILABLE")


def test_a_slow_body():
    with serving.running(Limits(body_seconds=0.05)) as server:
        connection = HTTPConnection(server.url.removeprefix("http://"))
        with closing(connection):
            connection.request("POST", ANALYZE, headers={"Content-Length": "10"})
            assert json.load(connection.getresponse())["error"]["status"] == "DEADLINE_EXCEEDED"
