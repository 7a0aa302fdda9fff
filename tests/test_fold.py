"""Folding undoes disguises, leaves innocent text alone and knows the way back to the original."""

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from comity.model import folder as model_folder
from comity.text.fold import Folder
from comity.text.words import WORD

FAMILY = "👨\u200d👩\u200d👧"

# For each kind of disguise, a plain word and ways to write it.
DISGUISES = {
    "invisible": {
        "moron": ["mo\u200bro\u2060n", "mo\u00adron", "mo\ufeffron", "mo\u3164ron", "mo\U000e0020ron"],
        "idiot": ["id\0iot", "id\x1biot", "id\u202eiot", "id" + "\u200b" * 500 + "iot"],
    },
    "look-alike": {
        "idiot": ["іdіоt", "ІDІОТ", "ιdιοt", "ıdıot", "ᎥᎠᎥᎾᎢ", "IDlOT"],
        "moron": ["мoron", "МОRОN", "mørøn"],
        "shit": ["ѕһіт"],
    },
    "styled": {
        "idiot": ["ｉｄｉｏｔ", "𝐢𝐝𝐢𝐨𝐭", "𝓲𝓭𝓲𝓸𝓽", "ⓘⓓⓘⓞⓣ", "🅸🅳🅸🅾🆃", "🇮🇩🇮🇴🇹", "ɪᴅɪᴏᴛ", "ⁱᵈⁱᵒᵗ", "⒤⒟⒤⒪⒯"],
    },
    "accented": {"idiot": ["ïdïöt", "İDİOT", "i\u0336d\u0336i\u0336o\u0336t"]},
    "leet": {
        "idiot": ["1d10t", "ID10T", "id!ot", "!d!ot"],
        "loser": ["l0s3r", "1oser", "lo$er"],
        "shit": ["sh1t", "$h!t", "5h1t", "shi+"],
        "asshole": ["a$$hole", "@sshole", "4ssh0le"],
        "bitch": ["b!tch", "bi+ch", "b17ch"],
    },
    "masked": {
        "fuck": ["f*ck", "f**k", "f***", "f#ck", "f@#k", "f--k", "f•ck"],
        "fucking": ["f***ing", "f*ck1ng"],
        "idiot": ["id*ot", "i***t"],
        "asshole": ["a**hole"],
    },
    "stretched": {
        "idiot": ["idiooooot", "iiidddiiiooottt", "1d1000t", "idi" + "o" * 300 + "t"],
        "asshole": ["asssshole"],
    },
    "spaced": {
        "loser": ["l o s e r", "L O S E R", "l  o  s  e  r", "l\no\ns\ne\nr", "l\r\no\r\ns\r\ne\r\nr"],
        "idiot": ["i.d.i.o.t", "i-d-i-o-t", "i_d_i_o_t", "i . d . i . o . t", "i•d•i•o•t", "1 d 1 0 t"],
    },
    "markup": {
        "moron": ["mo**ro**n", "mo**r**on", "mo~~ro~~n", "mo||ro||n", "mo`ro`n", "mo__ro__n", "mor-on"],
        "idiot": ["id<b>io</b>t", "id<span>io</span>t", "id<b></b>iot", "id[b]io[/b]t", "id.iot"],
    },
    "emoji": {
        "idiot": ["id😀iot", "i👏d👏i👏o👏t", "id❤\ufe0fiot", "idi🅾\ufe0ft", "i★d★i★o★t"],
        "moron": [f"mo{FAMILY}ron"],
    },
}

UNTOUCHED = [
    "roll 1d10 or 2d6+3 for damage",
    "take the A55 and then the 455 bus",
    "my 1st 4x4 cost $50k",
    "mp3 and h264 at 1080p, 60fps on x86",
    "c++ and c#",
    "a**2+b**2",
    "2*x*y",
    "A* search",
    "*sigh* this is **bold** text",
    "j***n@mail.example",
    "https://example.org/1d10t",
    "@sam55 gg xXx_ExampleFox_xXx",
    "!drops",
    "the fresh item and that pen is mine",
    "the pen.is mine",
    "who're you? he'll know",
    "a mis-hit, tit-for-tat",
    "wait--no",
    "the U.S. and the U.K.",
    "J. R. R. Tolkien",
    "move with w a s d",
    "www and III and zzz",
    "(^_^)/ o_O T_T <3",
    "привет всем",
    "сор сок хор нос",
    "καλημερα",
    "こんにちは",
    "مرحبا",
    "한국어",
]

NEAR_MISSES = [
    "sooo goood",
    "I passsed the classs",
    "nice one, s1mple",
    "plan a, b, c",
    "the pen😀is mine",
    "Tiếng Việt rất đẹp",
    "🇨🇺🇲🇽 🇦🇸🇸🇪",
    "it costs A$5",
    "option **A** is right",
    "set the colour to #fa9",
    "my ranks were A, S, S",
]

# Pieces that folding acts on, which random characters would seldom put together.
PIECES = [
    *"aioslr10$@*!|_-.:' \n\0\x1b\u200b\u200d\u0301\ud800іоİß½😀🏽中",
    *("id", "iot", "1d10t", "f*ck", "l o s", " e r", "ooo", "<b>", "</b>", " :a: ", FAMILY),
]
TEXTS = st.lists(st.sampled_from(PIECES) | st.characters(exclude_categories=()), max_size=20).map("".join)
seeded = settings(derandomize=True, database=None, deadline=None, max_examples=200)


@pytest.fixture(scope="module")
def model():
    return model_folder.load()


@pytest.fixture(scope="module")
def folder(model):
    return model.folder()


def readings(folder, text):
    """Each word of the folded text, with the range of the original that it stands for."""
    folded = folder.fold(text)
    return [(word[0].lower(), folded.origin(*word.span())) for word in WORD.finditer(folded.text)]


@pytest.mark.parametrize(
    ("written", "word"),
    [
        pytest.param(written, word, id=f"{kind}-{written[:16]}")
        for kind, words in DISGUISES.items()
        for word, spellings in words.items()
        for written in spellings
    ],
)
def test_a_disguised_word_is_read_and_traced_to_its_characters(folder, written, word):
    # The first word changes length in folding, so every later offset has to be mapped.
    end = 7 + len(written)
    assert readings(folder, f"Straße {written} there") == [
        ("strasse", (0, 6)),
        (word, (7, end)),
        ("there", (end + 1, end + 6)),
    ]


@pytest.mark.parametrize(
    ("text", "folded"),
    [
        ("what a l o s e r you are", "what a loser you are"),
        ("y o u a r e a l o s e r", "you are a loser"),
        ("you i d i o t x", "you idiot x"),
        ("1d10t/m0r0n!!", "idiot/moron!!"),
        ("(sh!t!)", "(shit!)"),
        ("k1ll y0urs3lf", "kill yourself"),
        ("k*ll yours*lf", "kill yourself"),
        ("f*ck-you", "fuck-you"),
        ("**f*ck** you", "**fuck** you"),
    ],
)
def test_a_disguise_is_read_among_its_neighbours(folder, text, folded):
    assert folder.fold(text).text == folded


@pytest.mark.parametrize("text", UNTOUCHED)
def test_innocent_text_is_untouched(folder, text):
    assert folder.fold(text).text == text


@pytest.mark.parametrize("text", NEAR_MISSES)
def test_a_near_miss_folds_into_no_term(model, folder, text):
    assert model.lexicon.matches(folder.fold(text).text) == []


def test_an_emoji_is_named(folder):
    assert readings(folder, "hi🖕🏽") == [("hi", (0, 2)), (":middle-finger:", (2, 4))]


def test_a_joined_emoji_is_never_cut(folder):
    assert {origin for _, origin in readings(folder, f" {FAMILY} ")} == {(1, 1 + len(FAMILY))}


def test_a_bold_reading_must_give_a_sensitive_word():
    assert Folder({"turnip": 0}, []).fold("tu*nip turn1p").text == "tu*nip turnip"
    assert Folder({}, ["turnip"]).fold("t*rnip pars*ip").text == "turnip pars*ip"


def test_a_word_is_not_read_across_two_texts(folder):
    texts = ["l o", "s e", "r", "", "id", "iot"]
    assert folder.fold_many(texts) == texts


@seeded
@given(TEXTS)
def test_origins_lie_inside_the_original_and_in_order(folder, text):
    folded = folder.fold(text)
    origins = [folded.origin(at, at + 1) for at in range(len(folded.text))]
    assert all(0 <= start < end <= len(text) for start, end in origins)
    for edges in zip(*origins, strict=True):
        assert list(edges) == sorted(edges)


@seeded
@given(st.lists(TEXTS, max_size=4))
@example(["a\0b", "\0", "1d10t"])
@example(["a :b", "c :d: e"])
def test_a_text_folds_the_same_whatever_its_neighbours(folder, texts):
    assert folder.fold_many(texts) == [folder.fold(text).text for text in texts]


def test_texts_fold_the_same_across_several_batches(folder):
    assert folder.fold_many(["so " * 100 + "1d10t", "é"] * 2000) == ["so " * 100 + "idiot", "e"] * 2000


def test_every_character_folds_into_valid_text(folder):
    # The planes that are left out hold only ideographs, private use or nothing.
    text = "".join(map(chr, [*range(0x20000), *range(0xE0000, 0xE0200), 0x10FFFF]))
    folded = folder.fold(text).text
    assert b"\0" not in folded.encode()
    assert folder.fold_many([text]) == [folded]


@seeded
@given(TEXTS | st.text("aAlL '.-_/:!<,\n", max_size=14))
def test_a_short_text_folds_as_it_does_in_a_long_batch(folder, text):
    assert folder.fold_many([text, "fine " * 100])[0] == folder.fold(text).text
