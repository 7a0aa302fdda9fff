"""`comity users`."""

import typer

from comity.cli.keys import ACTOR
from comity.cli.options import DatabaseOption
from comity.cli.terminal import stderr

app = typer.Typer(no_args_is_help=True, help="List the console's users, and reset a lost password.")


@app.command("list")
def show(database: DatabaseOption = None) -> None:
    """List the owners and moderators."""
    from comity.cli.tables import print_table
    from comity.store.database import Store
    from comity.store.users import list_people

    with Store(database) as store, store.read() as connection:
        people = list_people(connection)["people"]
    if people:
        print_table(("Name", "Role"), ((person["name"], person["role"]) for person in people))
    else:
        stderr.print("There is nobody yet. comity serve prints a link that creates the owner.")


@app.command()
def reset(name: str, database: DatabaseOption = None) -> None:
    """Print a new password for someone, and end their logins."""
    from comity.store.database import Store
    from comity.store.users import reset_password

    with Store(database) as store:
        typer.echo(reset_password(store, name, ACTOR))
    stderr.print("Log in with this password, then change it under your name in the console.")
