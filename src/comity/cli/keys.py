"""`comity keys`."""

from datetime import datetime
from typing import Annotated

import typer

from comity.cli.options import DatabaseOption
from comity.cli.terminal import inert, stderr, stdout

app = typer.Typer(no_args_is_help=True, help="Add, list and revoke the server's API keys.")
ACTOR = "command line"


@app.command()
def add(
    name: str,
    scopes: Annotated[
        list[str] | None,
        typer.Option(
            "--scope", help="score (the default), chat, review, metrics or admin; several between commas."
        ),
    ] = None,
    database: DatabaseOption = None,
) -> None:
    """Print a new key. It cannot be shown again."""
    from comity.store.database import Store
    from comity.store.keys import add_key

    wanted = [scope.strip() for given in scopes or ["score"] for scope in given.split(",")]
    with Store(database) as store:
        typer.echo(add_key(store, name, wanted, ACTOR))


@app.command("list")
def show(database: DatabaseOption = None) -> None:
    """List the keys, and what the server has refused in the last week."""
    from comity.cli.tables import print_table
    from comity.store.database import Store
    from comity.store.keys import list_keys, recent_refusals

    with Store(database) as store, store.read() as connection:
        keys, refusals = list_keys(connection), recent_refusals(connection)
    rows = (
        (key["name"], ", ".join(key["scopes"]), _day(key["created"]), _day(key["revoked"])) for key in keys
    )
    print_table(("Key", "Scopes", "Added", "Revoked"), rows)
    if refusals:
        stdout.print("Refused in the last seven days:")
        print_table(("Caller", "Cause", "Requests"), (row.values() for row in refusals))


@app.command()
def revoke(name: str, database: DatabaseOption = None) -> None:
    """End a key. Running servers refuse it within a second or two."""
    from comity.store.database import Store
    from comity.store.keys import revoke_key

    with Store(database) as store:
        revoke_key(store, name, ACTOR)
    stderr.print(inert(f"Revoked {name}."))


def _day(time: float | None) -> str | None:
    return datetime.fromtimestamp(time).date().isoformat() if time else None
