"""`comity login` and `comity logout`: the account with which Comity acts on a platform."""

from typing import Annotated

import typer

from comity.cli.terminal import inert, stderr, stdout

app = typer.Typer(help="Let Comity act as a moderator.", no_args_is_help=True, rich_markup_mode=None)
logout = typer.Typer(help="End a login and delete its tokens.", no_args_is_help=True, rich_markup_mode=None)


@app.command()
def twitch(
    client_id: Annotated[
        str | None,
        typer.Option(
            envvar="COMITY_TWITCH_CLIENT_ID", help="Of your own Twitch application. By default, the last one."
        ),
    ] = None,
    status: Annotated[bool, typer.Option("--status", help="Only check the present login.")] = False,
) -> None:
    """Log in to Twitch with a code."""
    import asyncio

    from comity.platforms.twitch import Login

    async def log_in(login: Login) -> None:
        if not status:
            code = await login.start(client_id)
            stdout.print(inert(f"Open {code.address} as a moderator, and enter the code {code.user_code}"))
            await login.finish(code)
        tokens = await login.tokens()
        stdout.print(inert(f"Logged in to Twitch as {tokens.account}."))
        if problem := login.status()["problem"]:
            stderr.print(inert(problem))

    asyncio.run(log_in(Login()))


@logout.command("twitch")
def logout_twitch() -> None:
    """Log out of Twitch."""
    import asyncio

    from comity.platforms.twitch import Login

    stdout.print(inert(asyncio.run(Login().logout())))


@app.command()
def youtube(
    client_id: Annotated[
        str | None,
        typer.Option(
            envvar="COMITY_YOUTUBE_CLIENT_ID", help="Of your own Google project. By default, the last one."
        ),
    ] = None,
    client_secret: Annotated[str | None, typer.Option(envvar="COMITY_YOUTUBE_CLIENT_SECRET")] = None,
    key: Annotated[bool, typer.Option("--key", help="Only ask for an API key, to read with.")] = False,
    status: Annotated[bool, typer.Option("--status", help="Only check the present login.")] = False,
) -> None:
    """Log in to YouTube with a code."""
    import asyncio
    import sys

    from comity.platforms.youtube import Login

    async def log_in(login: Login) -> None:
        if status:
            await login.renewed(await login.tokens())
        else:
            code = await login.start(client_id, client_secret)
            stdout.print(inert(f"Open {code.address} as a moderator, and enter the code {code.user_code}"))
            await login.finish(code)
        account, problem = map(login.status().get, ("account", "problem"))
        stdout.print(inert(f"Logged in to YouTube{f' as {account}' if account else ''}."))
        if problem:
            stderr.print(inert(problem))

    if key:
        Login().save_key(typer.prompt("API key", hide_input=True) if sys.stdin.isatty() else sys.stdin.read())
        stdout.print("Stored the API key.")
    else:
        asyncio.run(log_in(Login()))


@logout.command("youtube")
def logout_youtube(
    key: Annotated[bool, typer.Option("--key", help="Only delete the stored API key.")] = False,
) -> None:
    """Log out of YouTube."""
    import asyncio

    from comity.platforms.youtube import Login

    if key:
        Login().save_key(None)
    stdout.print(inert("No API key is stored now." if key else asyncio.run(Login().logout())))
