"""`comity erase`, `comity backup` and `comity restore`."""

from pathlib import Path
from typing import Annotated

import typer

from comity.cli.keys import ACTOR
from comity.cli.options import DatabaseOption
from comity.cli.terminal import inert, stdout


def erase(
    name: Annotated[str, typer.Argument(help="A name or an account id, in any case.")],
    channel: Annotated[str | None, typer.Option(help="In this channel alone.")] = None,
    comment: Annotated[
        bool, typer.Option("--comment", help="NAME is the id of one comment that was sent as feedback.")
    ] = False,
    database: DatabaseOption = None,
) -> None:
    """Erase a person's messages and watches, and their name where others addressed them."""
    from comity.replaying.wording import counted
    from comity.review.erasure import erase_comment, erase_person
    from comity.store.database import Store

    with Store(database) as store:
        erased = (erase_comment if comment else erase_person)(store, name, channel and channel.lower(), ACTOR)
    if not any(vars(erased).values()):
        stdout.print(inert(f"There is nothing of {name} in {store.name}."))
        if comment:
            stdout.print("A comment's id is its item's message.id, which starts with feedback:")
        return
    stdout.print(
        f"Erased {counted(erased.messages, 'message')}, {counted(erased.items, 'item')}, "
        f"{counted(erased.examples, 'term example')} and {counted(erased.watches, 'watched account')}."
    )
    if erased.mentions:
        stdout.print(f"Blanked the name in {counted(erased.mentions, 'message')} by others.")
    stdout.print("Earlier backups, recordings and exports are as they were.")


def backup(file: Path, database: DatabaseOption = None) -> None:
    """Save the database and your lexicon in one file. Servers may keep running."""
    from comity.store.backup import back_up
    from comity.store.database import Store

    with Store(database) as store:
        saved = back_up(store, file)
    stdout.print(inert(f"Saved {store.name} to {file}, with {_told(saved)}."))


def restore(
    file: Path,
    replace: Annotated[bool, typer.Option("--replace", help="Delete the data that is there now.")] = False,
    database: DatabaseOption = None,
) -> None:
    """Load a backup into either kind of database. It is refused while a server runs on that."""
    from comity.store import backup as backups
    from comity.store.database import Store

    with Store(database) as store:
        loaded = backups.restore(store, file, ACTOR, replace)
    stdout.print(inert(f"Restored {store.name} from {file}, with {_told(loaded)}."))


def _told(rows: dict[str, int]) -> str:
    from comity.replaying.wording import counted

    tables = ("messages", "decisions", "terms", "keys", "users")
    return ", ".join(counted(rows.get(table, 0), table.removesuffix("s")) for table in tables)
