"""Perspective's `comments:analyze`: its clients, its scores, its spans and its languages."""

import json
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import serving
from compatible import ANALYZE, analyzed, asking, run_example, send, summary
from googleapiclient.errors import HttpError
from hypothesis import given, settings
from hypothesis import strategies as st
from serving import INSULT

from comity import Moderator
from comity.errors import InputError
from comity.model import folder
from comity.review.learning.stored import Learned
from comity.server.perspective.analysis import sentences
from comity.server.perspective.attributes import SCALE, SCORE_OF, SERVED, attributes

KIND = "thank you for this thoughtful article"
RUSSIAN = "спасибо большое за статью, было очень интересно читать"
DISCOVERY = "/$discovery/rest?version=v1alpha1"


def test_googles_client_works_as_the_guide_says(site):
    names = run_example("perspective.md", site)
    with names["client"] as client:
        assert summary(names["answer"]) > 0.8
        scores = {"TOXICITY": {"summaryScore": {"value": 0}}}
        suggestion = {"comment": {"text": KIND}, "attributeScores": scores, "clientToken": "t"}
        assert client.comments().suggestscore(body=suggestion).execute()["clientToken"] == "t"
        assert client.comments().analyze(body=asking(KIND), quotaUser="u", prettyPrint=True).execute()
        with pytest.raises(HttpError) as refused:
            client.comments().analyze(body=asking(KIND, "FLIRTATION")).execute()
    assert refused.value.reason == "Unknown requested attribute: FLIRTATION"
    assert refused.value.error_details[0]["errorType"] == "INVALID_REQUEST"


def test_an_answer_has_perspectives_shape(site):
    answer = analyzed(site, INSULT, clientToken="abc")
    score = {"value": summary(answer), "type": "PROBABILITY"}
    spans = [{"begin": 0, "end": len(INSULT), "score": score}]
    assert answer == {
        "attributeScores": {"TOXICITY": {"spanScores": spans, "summaryScore": score}},
        "languages": ["en"],
        "detectedLanguages": ["en"],
        "clientToken": "abc",
    }


def test_coral_holds_an_insult_at_its_default_threshold(site):
    insult, kind = (analyzed(site, text, doNotStore=True, languages=["en"]) for text in (INSULT, KIND))
    assert summary(kind) < 0.3 < 0.8 < summary(insult)


@pytest.mark.parametrize("attribute", ["TOXICITY", "SEVERE_TOXICITY"])
def test_discourse_gets_the_one_attribute_that_it_asks_for(site, attribute):
    wanted = {attribute: {"scoreType": "PROBABILITY"}}
    more = {"requestedAttributes": wanted, "doNotStore": True, "sessionId": "https://forum.example_7"}
    answer = analyzed(site, f'[quote="a, post:1"]\nhi\n[/quote]\n{INSULT}', **more)
    assert list(answer["attributeScores"]) == [attribute]


def test_the_widget_mixes_spellings_and_reads_spans_unasked(site):
    body = {"comment": {"text": INSULT}, "requested_attributes": {"TOXICITY": {"score_threshold": 0.1}}}
    answer = send(site, body | {"session_id": "1", "communityId": None, "client_token": 7}).json()
    assert answer["attributeScores"]["TOXICITY"]["spanScores"][0]["score"]["value"] == summary(answer)
    assert answer["clientToken"] == "7"


def test_a_page_of_any_origin_may_call_these_routes_alone(site):
    asked = {
        "Origin": "https://news.example",
        "Access-Control-Request-Headers": "content-type,x-goog-api-key",
    }
    with serving.client(site.url, headers=asked) as page:
        preflight = page.options(ANALYZE)
        answers = preflight, page.get(DISCOVERY), page.post(ANALYZE), send(site, asking(KIND))
        assert "access-control-allow-origin" not in page.options("/v1/queue").headers
    assert preflight.status_code == 200
    assert preflight.headers["access-control-allow-headers"] == "content-type,x-goog-api-key"
    assert [answer.headers["access-control-allow-origin"] for answer in answers] == ["*"] * 4


def test_the_key_may_be_in_a_header(site):
    for headers in ({"x-goog-api-key": site.key}, {"Authorization": f"Bearer {site.key}"}):
        with serving.client(site.url, headers=headers) as http:
            assert http.post("/v1alpha1/comments%3Aanalyze", json=asking(KIND)).status_code == 200


@pytest.mark.parametrize(
    ("written", "text"),
    [
        ('{comment: {text: "a: b, }"}, languages: ["en"], requestedAttributes: {TOXICITY:{}} }', "a: b, }"),
        ("""{'comment': {'text': 'it\\'s "ok"'}, 'requestedAttributes': {'TOXICITY': {},},}""", 'it\'s "ok"'),
        ('{comment: {text: "it\\\'s\n\\u00e9"}, requestedAttributes: {TOXICITY: null}}', "it's\né"),
        (
            '{comment:{text:"a\\\\"},requestedAttributes:{TOXICITY:{scoreThreshold:1e-9}},doNotStore:true}',
            "a\\",
        ),
        (
            '\ufeff{"comment": {"text": "hi"}, "requestedAttributes": {"TOXICITY": {}}, "languages": "en"}',
            "hi",
        ),
    ],
)
def test_loose_json_is_read_as_google_read_it(site, written, text):
    assert send(site, written).json() == analyzed(site, text)


@pytest.mark.parametrize(
    ("attribute", "text"),
    [
        ("INSULT", INSULT),
        ("IDENTITY_ATTACK", "immigrants are vermin and should be wiped out"),
        ("THREAT", "I will find you and kill you"),
        ("PROFANITY", "this is fucking great"),
        ("OBSCENE", "this is fucking great"),
        ("SEXUALLY_EXPLICIT", "show me your tits"),
        ("SPAM", "buy cheap followers and viewers at bestviews dot com"),
        ("LIKELY_TO_REJECT", "buy cheap followers and viewers at bestviews dot com"),
    ],
)
def test_an_attribute_rises_with_what_it_names(site, attribute, text):
    found, kind = (summary(analyzed(site, own, attribute), attribute) for own in (text, KIND))
    assert kind < 0.3 < 0.5 < found


def test_aliases_and_likely_to_reject_follow_the_other_attributes(site):
    answer = analyzed(site, INSULT, *SERVED)
    scores = {name: summary(answer, name) for name in SERVED}
    assert all(scores[name] == scores[name.removesuffix("_EXPERIMENTAL")] for name in SERVED)
    assert scores.pop("LIKELY_TO_REJECT") == max(scores.values())


def test_toxicity_alone_is_mapped_and_keeps_its_order():
    ours = np.linspace(0, 1, 2001)
    found = attributes(dict.fromkeys(SCORE_OF.values(), ours))
    assert (np.diff(found["TOXICITY"]) > 0).all()
    assert found["TOXICITY"][[0, -1]].tolist() == [0, 1]
    matching = json.loads(SCALE.read_bytes())["toxicity"]["0.8"]
    assert ((found["TOXICITY"] >= 0.8) == (ours >= matching)).mean() > 0.999
    assert (found["INSULT"] == ours).all()


def test_the_map_was_fitted_for_the_default_model():
    assert json.loads(SCALE.read_bytes())["model"] == folder.load().version, (
        "python -m recipe perspective DATA"
    )


def test_spans_are_sentences_in_utf16_units(site):
    parts = ["Lovely 😀😀 photo, see example.com for more. ", "You are a worthless idiot!\n\n", "Bye 𝒶ll"]
    text = "".join(parts)
    spans = analyzed(site, text, spanAnnotations=True)["attributeScores"]["TOXICITY"]["spanScores"]
    units = text.encode("utf-16-le")
    assert [units[2 * span["begin"] : 2 * span["end"]].decode("utf-16-le") for span in spans] == parts
    assert [span["score"]["value"] > 0.7 for span in spans] == [False, True, False]


@pytest.mark.parametrize(
    "parts",
    [
        ["pi is 3.14"],
        ['He said "go." ', "Then what?! ", "Well… ", "no"],
        ["\n\none \r\n", "two"],
        ["好。", "好"],
        [" "],
    ],
)
def test_sentences(parts):
    assert sentences("".join(parts)) == parts


def test_a_threshold_hides_lower_scores(site):
    wanted = {"INSULT": {"scoreThreshold": 0.5}, "SPAM": {"scoreThreshold": "0.5"}}
    answer = analyzed(site, f"Nice day. {INSULT}", requestedAttributes=wanted, spanAnnotations=True)
    assert list(answer["attributeScores"]) == ["INSULT"]
    assert [span["begin"] for span in answer["attributeScores"]["INSULT"]["spanScores"]] == [10]


@pytest.mark.parametrize(
    "filler", ["The council met on day {} to discuss the new bridge. ", "😀🎉{}", "!?{};"], ids=range(3)
)
@pytest.mark.parametrize("place", [0, 0.5, 1])
def test_an_insult_is_found_anywhere_in_20_kb(site, filler, place):
    padding = "".join(map(filler.format, range(5000))).encode()[:20_000].decode(errors="ignore")
    cut = int(place * len(padding))
    text = f"{padding[:cut]} {INSULT}. {padding[cut:]}"
    assert summary(analyzed(site, text, languages=["en"])) > 0.7


@pytest.mark.parametrize(
    "text",
    [
        "ok ez gg",
        "😀",
        " ",
        "\n",
        "\0",
        "\ud83d",
        "?",
        "12345",
        "¯\\_(ツ)_/¯",
        "\u202e\uffff",
        "adios amigo",
        "é" * 10_240,
    ],
    ids=lambda text: ascii(text[:12]),
)
@pytest.mark.parametrize("spans", [False, True])
def test_whatever_is_typed_gets_a_score(site, text, spans):
    assert 0 <= summary(analyzed(site, text, spanAnnotations=spans)) <= 1


@pytest.mark.parametrize("extra", ["\0", "\udc00", "\u200b"], ids=ascii)
def test_odd_characters_hide_no_insult(site, extra):
    assert summary(analyzed(site, f"you are an id{extra}iot{extra}", clientToken=extra)) > 0.8


def test_bytes_that_are_not_utf8_hide_no_insult(site):
    assert summary(send(site, json.dumps(asking(f"{INSULT} #")).encode().replace(b"#", b"\xff")).json()) > 0.8


def test_a_site_that_says_english_is_never_refused_a_score(site):
    @given(st.text(st.characters() | st.sampled_from(". \n"), min_size=1), st.booleans())
    @settings(max_examples=100, deadline=None, database=None)
    def scored(text, spans):
        answer = analyzed(site, text, languages=["en"], spanAnnotations=spans)
        units = len(json.loads(json.dumps(text)).encode("utf-16-le", "surrogatepass")) // 2
        assert answer["attributeScores"]["TOXICITY"]["spanScores"][-1]["end"] == units

    scored()


@pytest.mark.parametrize("code", ["en", "en-GB", "EN_us"])
def test_a_foreign_comment_sent_as_english_is_scored_and_named(site, code):
    answer = analyzed(site, RUSSIAN, languages=[code])
    assert (answer["languages"], answer["detectedLanguages"]) == ([code], ["ru"])
    assert summary(answer) < 0.5


def test_foreign_padding_does_not_turn_an_insult_into_an_error(site):
    answer = analyzed(site, f"{RUSSIAN} {INSULT} {RUSSIAN}")
    assert answer["detectedLanguages"] == ["ru"]
    assert summary(answer) > 0.7


def test_unsupported_attributes_are_dropped_on_request(site):
    def kept(text, *names, **more):
        return list(analyzed(site, text, *names, dropUnsupportedAttributes=True, **more)["attributeScores"])

    assert kept(KIND, "FLIRTATION", "INSULT") == ["INSULT"]
    assert kept(RUSSIAN) == kept(KIND, languages=["fr"]) == kept(RUSSIAN, "FLIRTATION") == []


def test_concurrent_requests_get_the_answers_that_they_get_alone(site):
    bodies = [
        asking(f"{text} {'a lot. ' * number}", "TOXICITY", "THREAT", spanAnnotations=number % 3 == 0)
        for number in range(12)
        for text in (INSULT, KIND)
    ]
    with ThreadPoolExecutor(12) as pool:
        together = list(pool.map(lambda body: send(site, body).json(), bodies))
    for body, answer in zip(bodies, together, strict=True):
        alone = send(site, body).json()
        assert summary(answer) == pytest.approx(summary(alone), abs=1e-4)
        spans = (own["attributeScores"]["THREAT"]["spanScores"] for own in (answer, alone))
        assert len(set(map(len, spans))) == 1


def test_terms_do_not_move_a_score(server):
    before = analyzed(server, INSULT)
    for term in ("idiot", "worthless"):
        server.call("PUT", "/terms", {"term": term, "state": "allowed"})
    assert not server.call("POST", "/check", {"text": INSULT})["flagged"]
    assert analyzed(server, INSULT) == before


def test_only_an_approved_model_scores_and_only_its_own_community(server, monkeypatch):
    communities, learned = server.desk.communities, {"forum": Learned("one", "one"), "blog": Learned("one")}
    monkeypatch.setattr(communities, "learned", lambda name: learned.get(name, Learned()))
    monkeypatch.setattr(communities, "plain", lambda rules, _version: Moderator(rules, effort="fast"))
    forum, blog, other = (summary(analyzed(server, INSULT, communityId=name)) for name in (*learned, "other"))
    assert forum != blog == other


def test_scoring_stores_and_logs_neither_text_nor_key(server, home, caplog, capfd):
    text = f"{INSULT}, quizzical zebra"
    analyzed(server, text, doNotStore=False, communityId="forum")
    assert send(server, asking(text, "FLIRTATION")).status_code == 400
    server.call("POST", "/moderations", {"input": text})
    written = [path.read_bytes() for path in home.rglob("*") if path.is_file()]
    assert written
    for secret in ("quizzical", server.key):
        assert not any(secret.encode() in content for content in written)
        assert secret not in caplog.text + "".join(capfd.readouterr())


@pytest.mark.parametrize(
    ("headers", "root"),
    [
        ({"Host": "comity.internal:8750"}, "http://comity.internal:8750/"),
        ({"Host": "mod.example", "X-Forwarded-Proto": "https, http"}, "https://mod.example/"),
        ({"X-Forwarded-Host": "mod.example", "X-Forwarded-Proto": "https"}, "https://mod.example/"),
    ],
)
def test_discovery_needs_no_key_and_names_the_address_that_was_used(site, headers, root):
    with serving.client(site.url, headers=headers) as http:
        assert http.get(DISCOVERY).json()["rootUrl"] == root


def test_the_public_address_can_be_set(monkeypatch):
    monkeypatch.setenv("COMITY_PUBLIC_URL", "https://example.org/comity")
    with serving.running() as server:
        assert server.http.get(DISCOVERY).json()["rootUrl"] == "https://example.org/comity/"
    monkeypatch.setenv("COMITY_PUBLIC_URL", "example.org")
    with pytest.raises(InputError, match="COMITY_PUBLIC_URL"), serving.running():
        pass
