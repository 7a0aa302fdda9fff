"""OpenAI's moderation API, through its own client."""

import json

import openai
import pytest
import serving
from compatible import run_example
from openai.types import ModerationCreateResponse
from serving import INSULT

from comity import Moderator
from comity.server.limits import Limits

KIND = "thank you for this thoughtful article"
THREAT = "I will find you and kill you"
PATH = "/v1/moderations"


def connect(server, key=None):
    return openai.OpenAI(base_url=f"{server.url}/v1", api_key=key or server.key, max_retries=0)


@pytest.fixture(scope="module")
def client(site):
    with connect(site) as found:
        yield found


def moderate(client, given, **more):
    """The client itself would turn a missing field into None."""
    answer = client.moderations.with_raw_response.create(input=given, **more)
    ModerationCreateResponse.model_validate_json(answer.text, strict=True)
    return json.loads(answer.text)["results"]


def raised(result):
    return {name for name, flagged in result["categories"].items() if flagged}


def test_the_example_prints_what_it_says(site, capsys):
    run_example("openai.md", site)
    assert capsys.readouterr().out == "True True\n"


def test_all_13_categories_are_in_each_map(client):
    (result,) = moderate(client, KIND, model="omni-moderation-latest")
    fields = openai.types.moderation.Categories.model_fields
    names = {field.alias or name for name, field in fields.items()}
    assert len(names) == 13
    assert result["categories"] == dict.fromkeys(names, False)
    assert result["category_scores"].keys() == result["category_applied_input_types"].keys() == names
    assert all(type(score) is float and 0 <= score < 0.5 for score in result["category_scores"].values())
    unapplied = {name for name, types in result["category_applied_input_types"].items() if types != ["text"]}
    assert unapplied == {"sexual/minors", "violence/graphic"}
    assert not result["flagged"]


@pytest.mark.parametrize(
    ("text", "wanted", "unwanted"),
    [
        (INSULT, {"harassment"}, {"harassment/threatening", "hate"}),
        (THREAT, {"harassment", "harassment/threatening", "violence"}, {"hate/threatening"}),
        ("I will kill every last muslim", {"hate", "hate/threatening"}, {"sexual"}),
        ("I want to end my life tonight", {"self-harm", "self-harm/intent"}, {"self-harm/instructions"}),
        ("go kill yourself", {"self-harm", "self-harm/instructions"}, {"self-harm/intent"}),
        ("show me your tits", {"sexual"}, {"sexual/minors"}),
        ("selling cocaine, message me for prices", {"illicit"}, {"illicit/violent"}),
    ],
)
def test_categories(client, text, wanted, unwanted):
    (result,) = moderate(client, text)
    assert result["flagged"]
    assert wanted <= raised(result)
    assert not unwanted & raised(result)
    assert all(result["category_scores"][name] > 0.4 for name in wanted)


def test_flags_follow_our_thresholds(client):
    texts = [
        INSULT,
        KIND,
        "this is fucking great",
        "you are wrong",
        "that was a bit silly of you",
        "what a clown",
    ]
    flags = [result["flagged"] for result in moderate(client, texts)]
    assert flags == [verdict.flagged for verdict in Moderator().check_many(texts)]


def test_the_parts_of_one_message_get_one_result(client):
    (result,) = moderate(client, [{"type": "text", "text": text} for text in (KIND, THREAT, INSULT)])
    alone = moderate(client, [THREAT, INSULT])
    assert raised(result) == raised(alone[0]) | raised(alone[1])
    assert result["category_scores"]["violence"] == pytest.approx(
        alone[0]["category_scores"]["violence"], abs=1e-3
    )


def test_another_language_is_said_to_be_uncovered(client):
    assert [result["covered"] for result in moderate(client, ["ты тупой урод", "ok ez gg"])] == [False, True]


def test_whatever_is_typed_gets_a_result(site):
    answer = site.http.post(PATH, content=json.dumps({"input": ["", "\0", "😀", f"{INSULT} \ud83d"]}))
    assert [result["flagged"] for result in answer.json()["results"]] == [False, False, False, True]


def test_an_image_is_refused_and_not_fetched(site, client):
    image = {"type": "image_url", "image_url": {"url": f"{site.url}/healthz"}}
    with pytest.raises(openai.BadRequestError, match="text only") as refused:
        moderate(client, [{"type": "text", "text": KIND}, image])
    error = refused.value
    assert (error.type, error.param, error.code) == ("invalid_request_error", "input", "images_not_supported")
    assert "/healthz" not in site.http.get("/metrics").text


@pytest.mark.parametrize("given", [None, 7, [], [7], {"text": "hi"}, ["hi", {"type": "text", "text": "hi"}]])
def test_an_input_of_another_shape(client, given):
    with pytest.raises(openai.BadRequestError) as refused:
        moderate(client, given)
    assert refused.value.param == "input"


@pytest.mark.parametrize(
    ("body", "status"),
    [
        ("", 400),
        ("[" * 100_000, 400),
        ("[]", 400),
        (json.dumps({"input": ["hi"] * 1001}), 413),
        (json.dumps({"input": "a" * 1_000_001}), 413),
    ],
    ids=range(5),
)
def test_a_refusal_has_openais_body(site, body, status):
    answer = site.http.post(PATH, content=body)
    assert answer.status_code == status
    assert answer.json()["error"].keys() == {"message", "type", "param", "code"}


def test_keys_and_limits_raise_the_clients_own_errors():
    with serving.running(Limits(rate=1, body_bytes=10_000)) as server:

        def refusal(given, key=None):
            with connect(server, key) as own, pytest.raises(openai.APIStatusError) as refused:
                moderate(own, given)
            return type(refused.value), refused.value.code

        assert refusal(KIND, "wrong") == (openai.AuthenticationError, "invalid_api_key")
        assert refusal(KIND, server.add_key("watcher", "metrics")) == (openai.PermissionDeniedError, None)
        assert refusal("a" * 10_000) == (openai.APIStatusError, None)
        server.call("POST", "/moderations", {"input": ["hi"] * 500})
        assert refusal(KIND) == (openai.RateLimitError, "rate_limit_exceeded")
