"""Private details are found where they stand, and other numbers are left alone."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from comity.text.details import private_details

WRITTEN = {
    "phone": [
        *("415-555-0132", "(415) 555-0132", "415.555.0132", "415 555 0132", "1-415-555-0132", "555-123-4567"),
        *("+1 415 555 0132", "+14155550132", "+44 7700 900123", "+44 (0)20 7946 0958", "0044 20 7946 0958"),
        *("07700 900123", "07700900123", "020 7946 0958", "06 39 98 12 47", "030/23125 456", "0491 570 156"),
        *("+49 30 23125456", "8 (912) 555-01-32", "(11) 95555-0132", "４１５-５５５-０１３２"),
        *(
            "4 1 5 5 5 5 0 1 3 2",
            "four one five five five five zero one three two",
            "415 five five five 0 1 3 2",
        ),
        "oh double seven double oh nine double oh one two three",
    ],
    "address": [
        *("123 Main Street", "123 main st", "42 maple drive", "1847 N Harlow Ave", "350 W 42nd Street"),
        *(
            "17b Acacia Avenue",
            "58 Old Mill Road",
            "904 Birchwood Lane",
            "12 rue de la Paix",
            "Kerkstraat 14",
        ),
        *("Hauptstraße 12", "hauptstr. 12a", "Berliner Straße 5", "Storgatan 3", "calle Mayor 15"),
        *("Rua das Flores, 120", "ul. Długa 5", "ул. Ленина, д. 5"),
    ],
    "email": [
        *(
            "name@host.example",
            "first.last+tag@mail.host.co.uk",
            "name(at)host(dot)com",
            "name @ gmail . com",
        ),
        *(
            "name [at] host [dot] org",
            "jo dot doe at gmail dot com",
            "jo99 at host dot com",
            "ｊｏ＠host.com",
        ),
    ],
    "ip": ["203.0.113.57", "198.51.100.23", "198[.]51[.]100[.]23", "203 dot 0 dot 113 dot 57"],
}


def found(text):
    return [(text[start:end], kind) for start, end, kind in private_details(text)]


@pytest.mark.parametrize("around", ["{}", "İ😀\u200b got it: {}, have fun"])
@pytest.mark.parametrize(("written", "kind"), [(text, kind) for kind in WRITTEN for text in WRITTEN[kind]])
def test_details(around, written, kind):
    assert found(around.format(written)) == [(written, kind)]


@pytest.mark.parametrize(
    ("text", "written", "kind"),
    [
        ("his number is 4155550132", "4155550132", "phone"),
        ("call her at 555-0132", "555-0132", "phone"),
        ("415-555-0132 24/7", "415-555-0132", "phone"),
        ("she lives at 9 harlow way btw", "9 harlow way", "address"),
        ("go to 7 harlow close, leeds LS1 4AB", "7 harlow close", "address"),
        ("go to 88 harlow court apt 4", "88 harlow court", "address"),
        ("go to 318 harlow street and knock", "318 harlow street", "address"),
        ("via Roma 10, 00184 Roma", "via Roma 10", "address"),
        ("er wohnt im Lindenweg 4.", "Lindenweg 4", "address"),
        ("name at host dot com", "name at host dot com", "email"),
        ("her email is jo at host dot com", "jo at host dot com", "email"),
        ("his ip is 192.0.2.7:27015", "192.0.2.7", "ip"),
    ],
)
def test_details_that_their_surroundings_give_away(text, written, kind):
    assert found(text) == [(written, kind)]


def test_several_details_come_in_order():
    text = "jo@host.example, 12 Oak Road, 415-555-0132 or 203.0.113.57"
    assert [kind for _, kind in found(text)] == ["email", "address", "phone", "ip"]


@pytest.mark.parametrize(
    "text",
    [
        *("", "16-14 16-9 13-16", "2024-03-15", "03.04.2024 12:30", "01-02-2020 1530", "call me at 10:30"),
        *("$4,155,550,132", "1 000 000 000", "+10000000000", "1111111111", "200 300 4000", "3.1415926535"),
        *("1 2 3 4 5 6 7 8 9 10", "9 8 7 6 5 4 3 2 1 0", "one two three four five six seven eight nine"),
        *("01001000 01101001", "4155550132", "match id 415 555 0132", "SW-4155-5501-3298", "0415-5550-1329"),
        *("the number 4155550132 is even", "call 2019-2020", "https://site.example/415-555-0132?a=b@c.com"),
        *("911", "call 988", "call 1-800-273-8255", "call 116 123", "text 741741", "0800 111 0 111"),
        *("0300 123 3393", "call 867-5309", "281-330-8004", "123-456-7890", "0118 999 881 999 119 725 3"),
        *(
            "1.2.3.4",
            "1.16.5.2",
            "version 31.0.101.45",
            "10.0.19041.1",
            "192.168.1.20",
            "127.0.0.1",
            "8.8.8.8",
        ),
        *("255.255.255.0", "300.51.100.23", "100.000.000.000", "2 way street", "top 10 place", "1 more lane"),
        *(
            "5 minute drive",
            "512 gb hard drive",
            "an 85 yard touchdown drive",
            "a 4 lane road",
            "2 new road signs",
        ),
        *(
            "12 good street fighter players",
            "9 Supreme Court judges",
            "the 2016 Rocky Road",
            "11 kills mid lane",
        ),
        *("25 kills top lane.", "47 best place", "sent via Windows 10", "1600 Pennsylvania Avenue"),
        *("10 Downing Street", "221B Baker Street", "I live at 123 Fake Street", "742 Evergreen Terrace"),
        *(
            "@name hello",
            "look at site.com",
            "buy viewers at site dot com",
            "mail me at site dot com",
            "n@me",
        ),
        "good.example@evil.example",
    ],
)
def test_near_misses(text):
    assert private_details(text) == []


PIECES = [*"0179 .-+(@İ\u200b😀", "415", "555", "five ", "double ", "oak ", "road", "host.com", " at "]


@given(st.lists(st.sampled_from(PIECES)).map("".join) | st.text())
def test_details_lie_in_order_inside_the_text(text):
    edges = [0, *(edge for detail in private_details(text) for edge in detail[:2]), len(text)]
    assert edges == sorted(edges)


@pytest.mark.parametrize("piece", ["1", "1 ", "1.", "one ", "12 oak ", "a@"])
def test_a_detail_is_found_after_a_long_run(piece):
    assert found(piece * 20_000 + "\n415-555-0132")[-1] == ("415-555-0132", "phone")
