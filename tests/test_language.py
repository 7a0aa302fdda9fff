"""A verdict names the language, and no text is flagged for being in another."""

import random

import pytest

from comity.model.folder import load
from comity.text.language import LANGUAGES, language, language_of_each, wrong_language
from comity.text.word_table import TABLE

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


@pytest.fixture(scope="module")
def wrong():
    folder = load().folder()
    return lambda text, allowed: wrong_language(text, folder.fold(text).text, folder.english, allowed.split())


@pytest.mark.parametrize(
    ("text", "code"),
    [
        *[("hola amigos", "es"), ("HOLA, amigos!! lol PogChamp", "es"), ("que tal", "es"), (SPANISH, "es")],
        *[("hallo zusammen", "de"), ("bom dia", "pt"), ("selam nasilsin", "tr"), ("selam nasılsın", "tr")],
        *[
            ("czesc wszystkim", "pl"),
            ("salut les gars", "fr"),
            ("privet kak dela", "ru"),
            ("grazie mille", "it"),
        ],
        *[
            ("привет", "ru"),
            ("да", "ru"),
            ("привіт усім", "uk"),
            ("안녕", "ko"),
            ("مرحبا", "ar"),
            ("שלום", "he"),
        ],
        *[("こんにちは", "ja"), ("你好", "zh"), ("Cảm ơn các bạn rất nhiều", "vi")],
        ("labai ačiū už šiandienos transliaciją, buvo tikrai įdomu žiūrėti", "lt"),
    ],
)
def test_a_few_words_are_enough_to_name_a_language(moderator, wrong, text, code):
    assert moderator.check(text).language == wrong(text, "en") == code
    assert wrong(text, f"en {code}") is wrong(text, code) is None
    assert code in LANGUAGES


@pytest.mark.parametrize("allowed", ["en", "es", "ru ko"])
@pytest.mark.parametrize(
    "text",
    [
        *("", "gg", "lol", "nice", "ok ez gg", "gg wp nice one", "KEKW monkaS", "12345", "2 + 2", "😀🎉"),
        *("deja vu", "déjà vu", "adios", "adios amigos", "hasta la vista", "c'est la vie", "que sera sera"),
        *(
            "Carlos Santana",
            "Los Angeles",
            "@hola @amigos",
            "teh gaem si borken",
            "asdf jkl qwer",
            "la la la",
        ),
        *("¯\\_(ツ)_/¯", "( ͡° ͜ʖ ͡°)", "(ノಠ益ಠ)ノ彡┻━┻", "༼ つ ◕_◕ ༽つ", "ಠ_ಠ", "ᕕ( ᐛ )ᕗ", "(ㆆ_ㆆ)", "ㅠㅠ"),
        *("ヽ(´ー｀)ノ", "(ΦωΦ)", "щ(ﾟДﾟщ)", "(ノಥ,_｣ಥ)ノ彡", "ʕ•ᴥ•ʔ", "乇乂ㄒ尺卂", "ησт вα∂"),
    ],
)
def test_what_belongs_to_no_language_is_never_wrong(wrong, text, allowed):
    assert wrong(text, allowed) is None


@pytest.mark.parametrize(
    ("text", "allowed", "code"),
    [
        ("what is he doing with that sword", "es", "en"),
        ("what is he doing with that sword", "ru", "en"),
        ("what is he doing with that sword", "es en", None),
        ("no me gusta", "es", None),
        ("que buen headshot, top player", "es", None),
        ("salut les gars", "es en", "fr"),
        ("привет", "es en", "ru"),
        ("bom dia", "es", None),
        ("привет", "uk", None),
        ("日本語", "ja", None),
        ("this gave me deja vu mi amigo", "en", None),
    ],
)
def test_the_allowed_languages_decide(wrong, text, allowed, code):
    assert wrong(text, allowed) == code


@pytest.mark.parametrize(
    "text",
    [
        "hola amigos idiot",
        "hola amigo iDiOt",
        "shut up por favor moron",
        "le retard",
        "bom dia, dumbass",
        "да idiot",
    ],
)
def test_a_foreign_word_or_two_do_not_shelter_an_insult(moderator, text):
    assert moderator.check(text).language == "en"


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ("päivityksen jälkeen näppäimistöni lakkasi toimimasta", "fi"),
        ("elfelejtettem megöntözni szomszédom növényeit", "hu"),
        ("paldies par šodienas straumi, bija ļoti interesanti", "lv"),
        ("najlepša hvala, jutri se spet vidimo", "sl"),
        ("благодаря ви много за днешното предаване, беше наистина интересно да се гледа", "bg"),
        ("хвала вам пуно, видећемо се сутра увече", "sr"),
        ("дзякуй усім, да сустрэчы заўтра", "be"),
        ("бәріңізге көп рақмет", "kk"),
        ("خیلی ممنون، پخش امروز واقعا عالی بود", "fa"),
        ("آج کی نشریات بہت اچھی تھی، شکریہ", "ur"),
        ("आजचा कार्यक्रम खूप छान आहे", "mr"),
    ],
)
def test_spelling_names_what_common_words_cannot(moderator, text, code):
    assert moderator.check(text).language == code


@pytest.mark.parametrize(
    "text",
    [
        "Asante sana kwa matangazo ya leo, tumefurahi kuangalia pamoja na marafiki zetu wote nyumbani",
        "Diolch yn fawr am y darllediad heddiw, roedd pawb yn y teulu wedi mwynhau gwylio gyda'n gilydd",
        "Faleminderit shumë për transmetimin e sotëm, gjithë familja ishte mbledhur për ta ndjekur bashkë",
        "Eskerrik asko gaurko emanaldiagatik, etxeko guztiok oso gustura egon gara elkarrekin ikusten",
    ],
)
def test_a_language_that_the_table_lacks_is_not_taken_for_english(moderator, wrong, text):
    verdict = moderator.check(text)
    assert (verdict.language, verdict.covered) == ("und", False)
    assert wrong(text, "en") == "und"
    assert wrong(text, "en sw") is None


@pytest.mark.parametrize(
    "text",
    [
        "idiot xkcvj qwpzt mnbvq zzkpl wrtxq hjkgf",
        "yuo aer teh stoopidest ideot evar, seriusly uninstal thsi gaem",
        "hahahahahahahaha ahahahahahah yeyeyeyeyeye",
        "#speedrun #anypercent #worldrecord #glitchless #letsgooo #pbpace",
    ],
)
def test_mashing_misspelling_and_laughter_are_no_other_language(moderator, text):
    assert moderator.check(text).language == "en"


def test_the_word_table_stays_small():
    assert TABLE.stat().st_size < 700_000


def test_languages_have_english_names():
    assert [LANGUAGES[code] for code in ("en", "zh", "he", "pt")] == [
        "English",
        "Chinese",
        "Hebrew",
        "Portuguese",
    ]


def test_a_batch_gets_the_languages_that_its_texts_get_alone(moderator):
    words = f"{SPANISH} je ne sais pas quoi danke schön zxqwv привет a the stream was GREAT iPhone".split()
    words += ["@que", "porQue", ":muy", "x1", "de_la", "no.", "l'eau", "www.la/es"]
    draw, folder = random.Random(0), moderator.folder
    texts = [" ".join(draw.choices(words, k=draw.randrange(9))) for _ in range(3000)]
    folded = folder.fold_many(texts)
    alone = [language(text, plain, folder.english) for text, plain in zip(texts, folded, strict=True)]
    assert {"en", "es", "fr", "ru"} <= set(alone)
    assert language_of_each(texts, folded, folder.english) == alone
    assert language_of_each(["привет"] * 100, ["привет"] * 100, folder.english) == ["ru"] * 100
