"""`comity serve`."""

import gc
from typing import Annotated

import typer

from comity.cli.options import DatabaseOption, EffortOption, ModelOption
from comity.cli.terminal import inert, stderr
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
) -> None:
    """Serve the APIs and the console."""
    from comity.review.desk import Desk
    from comity.server.limits import Limits
    from comity.server.running import Server
    from comity.server.service import Service
    from comity.store.database import Store
    from comity.store.users import first_invitation

    with Store(database) as store:
        service = Service(Desk(store, rules, model, effort), Limits(rate=rate, keep=duration(keep)))

        def ready(url: str) -> None:
            # Or each full collection walks all that was loaded, and stalls every request meanwhile.
            gc.freeze()
            stderr.print(inert(f"Comity is serving on {url}"))
            if token := first_invitation(store):
                link = f"{url.replace('0.0.0.0', 'localhost')}/#/join/{token}"
                stderr.print("To create the owner's account, open this link. It works once.")
                stderr.print(inert(link))
            if not service.keys:
                stderr.print("Programs need an API key. Make one with: comity keys add NAME")

        Server(service, host, port, ready).run()
