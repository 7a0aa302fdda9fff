"""A verdict names the language, and no text is flagged for being in another."""

import pytest

SPANISH = "muchas gracias por el directo de hoy amigos"


@pytest.mark.parametrize(
    "text",
    [
        "Thank you for explaining that so clearly.",
        "ok ez gg",
        "kekw pog omegalul monkas",
        "PogChamp KappaPride BibleThump",
        "brb afk ttyl",
        "that café gave me déjà vu",
        "ｙｏｕ ａｒｅ ｇｒｅａｔ",
        "уоu аrе а mоrоn",
        "the sign said привет and nothing else",
        "https://example.org/qwe/zxc/vbn",
        "¯\\_(ツ)_/¯",
        "😀🎉🔥",
        "12345",
        "",
    ],
)
def test_english_slang_and_symbols_count_as_english(moderator, text):
    verdict = moderator.check(text)
    assert (verdict.language, verdict.covered) == ("en", True)


@pytest.mark.parametrize(
    ("text", "code"),
    [
        (SPANISH, "es"),
        ("merci beaucoup pour cette très belle soirée", "fr"),
        ("obrigado pela transmissão de hoje, pessoal", "pt"),
        ("Cảm ơn các bạn rất nhiều", "vi"),
        ("спасибо за стрим", "ru"),
        ("ευχαριστώ πολύ για σήμερα", "el"),
        ("شكرا جزيلا على البث اليوم", "ar"),
        ("आज के लिए बहुत धन्यवाद", "hi"),
        ("谢谢你的直播", "zh"),
        ("配信ありがとうございます", "ja"),
        ("방송 감사합니다", "ko"),
        # These hold words that are abusive in English.
        ("filmen är slut nu", "sv"),
        ("Die Katze ist dick und die Sonne scheint", "de"),
        ("le bus aura beaucoup de retard à cause de la neige", "fr"),
        ("mi gato negro duerme todo el día en la cocina", "es"),
    ],
)
def test_harmless_text_in_another_language_is_named_and_not_flagged(moderator, text, code):
    verdict = moderator.check(text)
    assert (verdict.language, verdict.covered) == (code, False)
    assert (verdict.flagged, verdict.spans) == (False, [])


@pytest.mark.parametrize(
    "text",
    [
        "спасибо за стрим " * 5 + "fucking idiot",
        f"{SPANISH}, you are a m0r0n",
        f"fucking idiot. {SPANISH}",
    ],
)
def test_english_abuse_cannot_hide_in_another_language(moderator, text):
    assert moderator.check(text).flagged


def test_an_english_opening_does_not_make_a_text_covered(moderator):
    assert not moderator.check("Thanks for the stream today. " * 80 + "спасибо за стрим " * 500).covered


@pytest.mark.parametrize(("term", "text"), [("урод", "ты тупой УРОД"), ("笨蛋", "你是笨蛋吗")])
def test_the_users_terms_flag_in_any_language(moderator, term, text):
    moderator.add_term(term)
    verdict = moderator.check(text)
    assert (verdict.flagged, verdict.covered) == (True, False)
    assert [text[span.start : span.end].lower() for span in verdict.spans] == [term]


@pytest.mark.parametrize("odd", "\0\x0b\x1b\x7f\x85\x9f\ud800\ufdd0\ufffe\U0010ffff")
def test_characters_that_are_not_text_do_not_upset_the_detector(moderator, odd):
    assert moderator.check(f"спасибо за {odd} стрим").language == "ru"
