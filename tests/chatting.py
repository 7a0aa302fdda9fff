"""Chats to test with."""

import random
import string

from comity import Message, Moderator

SMALL_TALK = ("hello all", "nice one", "what a run", "lol", "good luck", "that was close", "hi chat")


def channel_with(tmp_path, rules, name="examplefox"):
    """A channel with the preset twitch, changed by some TOML."""
    (tmp_path / "rules.toml").write_text(f'preset = "twitch"\n{rules}', encoding="utf-8")
    return Moderator(rules=tmp_path / "rules.toml").channel(name)


def regulars(channel, count, until=0):
    """Let some people chat for long enough to be regulars, well before `until`."""
    names = [f"regular_{number}" for number in range(count)]
    for turn in range(6):
        time = until - 2000 + 200 * turn
        channel.check_many(Message(name, SMALL_TALK[(turn + at) % 7], time) for at, name in enumerate(names))
    return names


def noise(seed, letters=4):
    return "".join(random.Random(seed).choices(string.ascii_lowercase, k=letters))


def causes(verdict):
    return [cause.name for cause in verdict.causes]
