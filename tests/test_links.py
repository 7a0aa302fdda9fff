"""Links are found with their real host, and ordinary punctuation makes none."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from comity.text.links import links


def found(text):
    return [(text[link.start : link.end], *link[2:]) for link in links(text)]


@pytest.mark.parametrize("around", ["{}", "see {} now", "😀\u200b ({}).", "well...{}!"])
@pytest.mark.parametrize(
    ("written", "host", "path"),
    [
        ("https://www.Site.example/Some/Page?a=1#top", "site.example", "/Some/Page?a=1#top"),
        ("http://site.test:8080", "site.test", ""),
        ("http://203.0.113.7/x", "203.0.113.7", "/x"),
        ("https://site.anything", "site.anything", ""),
        ("www.site.museum", "site.museum", ""),
        ("site.com", "site.com", ""),
        ("SITE.COM/", "site.com", "/"),
        ("site.com?ref=7", "site.com", "/?ref=7"),
        ("x.com", "x.com", ""),
        ("my-site.co.uk", "my-site.co.uk", ""),
        ("t.me/name", "t.me", "/name"),
        ("discord.gg/AbC", "discord.gg", "/AbC"),
        ("freeskins.shop", "freeskins.shop", ""),
        ("bücher.example", "bücher.example", ""),
        ("пример.рф", "пример.рф", ""),
        ("good.example.evil.example", "good.example.evil.example", ""),
        ("good.com.evil.unheard", "good.com.evil.unheard", ""),
        ("evil.example/good.example", "evil.example", "/good.example"),
        ("https://evil.example/@good.example", "evil.example", "/@good.example"),
    ],
)
def test_plain_links(around, written, host, path):
    assert found(around.format(written)) == [(written, host, path, False)]


@pytest.mark.parametrize("around", ["{}", "😀\u200b best viewers on {} !"])
@pytest.mark.parametrize(
    "written",
    [
        *("site dot com", "SITE DOT COM", "site d0t com", "site(dot)com", "site [dot] com", "site[.]com"),
        *("site . com", "site .com", "site. com", "site ,com", "site,com", "site*com", "site * com"),
        *(
            "site .c0m",
            "site.c0m",
            "s i t e . c o m",
            "s i t e d o t c o m",
            "site.c o m",
            "www . site . com",
        ),
        *("hxxp://site.com", "https[:]//site[.]com", "site．com", "site。com", "ｓｉｔｅ.ｃｏｍ", "𝐬𝐢𝐭𝐞.𝐜𝐨𝐦"),
        *("ⓢⓘⓣⓔ.com", "site.соm", "si\u200bte.\u00adcom", "s\u0336ite.com"),
    ],
)
def test_disguised_links(around, written):
    assert found(around.format(written)) == [(written, "site.com", "", True)]


@pytest.mark.parametrize(
    ("text", "host", "path"),
    [
        ("viewers on site .online (remove the space)", "site.online", ""),
        ("viewers on site. store ( Remove the space )", "site.store", ""),
        ("viewers on site. shop and remove the space", "site.shop", ""),
        ("discord . gg / AbC", "discord.gg", "/AbC"),
        ("site dot tv slash name", "site.tv", "/name"),
        ("site dot co dot uk slash name", "site.co.uk", "/name"),
        ("buy followers at site dot com", "site.com", ""),
        ("good.example@evil.example", "evil.example", ""),
        ("https://good.example:x@evil.example/a", "evil.example", "/a"),
        ("https://a@good.example@evil.example", "evil.example", ""),
        ("gооd.example", "gооd.example", ""),  # Cyrillic letters: not good.example
    ],
)
def test_the_real_host_of_a_disguised_link(text, host, path):
    assert [link[2:] for link in links(text)] == [(host, path, True)]


@pytest.mark.parametrize(
    ("text", "written"),
    [
        ("one.com, two.org and three.net", ["one.com", "two.org", "three.net"]),
        ("Hello. site.com is mine", ["site.com"]),
        ("I use site.com.It works", ["site.com"]),
        ("I use site.com. Net gain", ["site.com"]),
        ("访问site.com看看", ["site.com"]),
        ("site.com\U000e0000", ["site.com"]),
        ("[good.example/a](https://evil.example)", ["good.example/a", "https://evil.example"]),
        ("good.example/a,https://evil.example", ["good.example/a", "https://evil.example"]),
    ],
)
def test_where_a_link_ends(text, written):
    assert [link[:1] + link[3:] for link in found(text)] == [(each, False) for each in written]


@pytest.mark.parametrize(
    "text",
    [
        *("", "ok.so", "wait...what", "wait…com on", "1.5", "v1.2.3", "file.txt", "main.py", "B.net", "D.Va"),
        *(
            "you.it was",
            "I went home.Store was shut",
            "that was fun.to be fair",
            "well played.gg",
            "e.g. this",
        ),
        *("U.S.A.", "yes.no", "he.she/they", "nice . gg", "thanks. net neutrality matters", "I code in .NET"),
        *("the dot com bubble", "a .com domain", "our dot org", "polka dot top", "connect the dot to it"),
        *("bom dia, com certeza", "foi bom. Com certeza", "fui,com ele", "a bad *example*", "hello, com on"),
        *("it failed. Example: this", "http://", "203.0.113.7", "(╯°□°)╯ o.O", "remove the space. it works"),
        *("name@host.com", "first.last@mail.host.co.uk", "name at host dot com", "name(at)host(dot)com"),
    ],
)
def test_near_misses(text):
    assert links(text) == []


PIECES = [*"aw.,*@/ -(。\u200bİ😀", "com", "site", " dot ", " at ", "http://", "www", "[.]"]


@given(st.lists(st.sampled_from(PIECES)).map("".join) | st.text())
def test_links_lie_in_order_inside_the_text(text):
    edges = [0, *(edge for link in links(text) for edge in link[:2]), len(text)]
    assert edges == sorted(edges)


@pytest.mark.parametrize("piece", ["a", "a.", "a-", "a ", "a . ", "a dot ", "a@", "a.a/", "http://"])
def test_a_link_is_found_after_a_long_run(piece):
    assert links(piece * 20_000 + "\nsite.com")[-1].host == "site.com"
