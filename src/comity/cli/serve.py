"""`comity serve`."""

import gc
from contextlib import nullcontext
from typing import Annotated

import typer

from comity.cli.options import DatabaseOption, EffortOption, ModelOption
from comity.cli.terminal import inert, stderr
from comity.errors import InputError
from comity.rules.actions import duration


def serve(
    port: Annotated[int, typer.Option(min=0, max=65535, envvar="COMITY_PORT")] = 8750,
    host: Annotated[
        str, typer.Option(envvar="COMITY_HOST", help="0.0.0.0 lets other machines in.")
    ] = "127.0.0.1",
    database: DatabaseOption = None,
    rules: Annotated[
        str | None,
        typer.Option(
            help="A preset or file, where no rules are stored. By default comments, and twitch for chat."
        ),
    ] = None,
    model: ModelOption = None,
    effort: EffortOption = "auto",
    rate: Annotated[int, typer.Option(min=1, help="Texts a second for each key.")] = 5000,
    keep: Annotated[
        str, typer.Option(envvar="COMITY_KEEP", help="How long chat is kept, such as 12h or 30d.")
    ] = "72h",
    demo: Annotated[bool, typer.Option("--demo", help="Show an example chat, and keep nothing.")] = False,
) -> None:
    """Serve the APIs and the console."""
    from comity.review.desk import Desk
    from comity.server.console.demo import set_up_demo, throwaway_home
    from comity.server.limits import Limits
    from comity.server.running import Server
    from comity.server.service import Service
    from comity.store.database import Store
    from comity.store.users import first_invitation

    if demo and database:
        raise InputError("--demo makes a database of its own. Drop --database.")
    with throwaway_home() if demo else nullcontext(database) as address, Store(address) as store:
        service = Service(Desk(store, rules, model, effort), Limits(rate=rate, keep=duration(keep)))
        password = set_up_demo(service) if demo else None

        def ready(url: str) -> None:
            # Or each full collection walks all that was loaded, and stalls every request meanwhile.
            gc.freeze()
            stderr.print(inert(f"Comity is serving on {url}"))
            console = f"{url.replace('//0.0.0.0', '//localhost').replace('[::]', 'localhost')}/#"
            if demo:
                stderr.print("This is a demo, and nothing is kept. To look round, open this link.")
                stderr.print(inert(f"{console}/demo/{password}"))
                return
            if token := first_invitation(store):
                stderr.print("To create the owner's account, open this link. It works once.")
                stderr.print(inert(f"{console}/join/{token}"))
            if not service.keys:
                stderr.print("Programs need an API key. Make one with: comity keys add NAME")

        Server(service, host, port, ready).run()
