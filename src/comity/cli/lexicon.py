"""`comity lexicon`: the user's terms, and finding new ones."""

import csv
import json
from dataclasses import asdict, replace
from pathlib import Path
from typing import Annotated

import typer

from comity.cli.inputs import ExamplesArgument, examples_from
from comity.cli.options import JsonOption, LabelOption, ModelOption, PositiveOption, TextColumnOption
from comity.cli.terminal import inert, stderr, stdout
from comity.errors import InputError
from comity.files import replacing
from comity.lexicon import storage
from comity.lexicon.lexicon import Lexicon
from comity.lexicon.overlay import decided, undisguised
from comity.lexicon.terms import Origin, State, Term, spelling
from comity.model import folder
from comity.rules.norms import check_term_norm

app = typer.Typer(help="Manage terms, and mine new ones.", no_args_is_help=True, rich_markup_mode=None)

Terms = Annotated[list[str], typer.Argument(metavar="TERM", help="Words, or phrases in quotes.")]
AllOption = Annotated[bool, typer.Option("--all", help="The model's terms as well as yours.")]
_MEANINGS = {
    "active": "Every text that holds it is flagged.",
    "allowed": "The model no longer sees it, so it causes no flag.",
    "blocked": "It is out of the lexicon and will not be proposed. To flag texts that hold it, use add.",
}


@app.command("list")
def list_terms(
    state: Annotated[State | None, typer.Option()] = None,
    origin: Annotated[Origin | None, typer.Option()] = None,
    as_json: JsonOption = False,
    model: ModelOption = None,
) -> None:
    """List the model's terms and yours."""
    terms = folder.load(model).lexicon.plus(storage.load_user())
    _print([term for term in terms if state in (None, term.state) and origin in (None, term.origin)], as_json)


@app.command()
def add(
    terms: Terms,
    norm: Annotated[str | None, typer.Option(help="The norm that it breaks. By default, harassment.")] = None,
    model: ModelOption = None,
) -> None:
    """Flag every text that holds a term. This also accepts a proposal."""
    _decide(terms, "active", norm, model)


@app.command()
def allow(terms: Terms) -> None:
    """Hide a term from the model, so that it causes no flag."""
    _decide(terms, "allowed")


@app.command()
def block(terms: Terms) -> None:
    """Keep a term out of the lexicon for good. This also rejects a proposal."""
    _decide(terms, "blocked")


@app.command()
def remove(terms: Terms) -> None:
    """Forget what you decided about a term."""
    folding = folder.load().folder()
    gone = {spelling(undisguised(term, folding)) for term in terms}

    def change(user: Lexicon) -> Lexicon:
        if unknown := sorted(term for term in gone if term not in user):
            raise InputError(
                f"{unknown[0]!r} is not among your terms. For a model's term, use allow or block."
            )
        return Lexicon(term for term in user if term.term not in gone)

    storage.change_user(change)
    stdout.print(inert(f"Removed {', '.join(sorted(gone))}."))


@app.command("import")
def import_terms(
    file: Annotated[
        Path, typer.Argument(help="An export, a table with a term column, plain lines, or Wiegand's lexicon.")
    ],
    model: ModelOption = None,
) -> None:
    """Add a file's terms to yours. What you have decided about a term stands."""
    from comity.readers.term_lists import read_terms

    loaded = folder.load(model)
    terms = [
        term
        for term in read_terms(file, loaded.folder(), abusive_only=True)
        if not _of_model(term, loaded.lexicon)
    ]
    for term in terms:
        check_term_norm(term.norm, loaded.names, term.term)
    _add_undecided(terms)


@app.command()
def export(
    file: Annotated[
        Path, typer.Argument(help="A .json, .csv or .txt file. The last holds the active terms alone.")
    ],
    everything: AllOption = False,
    model: ModelOption = None,
) -> None:
    """Write your terms to a file, without the texts kept as their examples."""
    user = storage.load_user()
    terms = [
        replace(term, examples=()) for term in (folder.load(model).lexicon.plus(user) if everything else user)
    ]
    suffix = file.suffix.lower()
    if suffix not in (".json", ".csv", ".txt") or file.resolve() == storage.user_path().resolve():
        raise InputError(f"Cannot export to {file}. Name another .json, .csv or .txt file.")
    with (
        replacing(file) as draft,
        draft.open("w", encoding="utf-8-sig" if suffix == ".csv" else "utf-8", newline="") as out,
    ):
        if suffix == ".json":
            out.write(storage.dumps(terms))
        elif suffix == ".csv":
            # A table has no round by which to tell a model's learned term from the user's.
            rows = ((t.term, t.norm, "shipped" if t.of_a_model else t.origin, t.state) for t in terms)
            csv.writer(out).writerows([("term", "norm", "origin", "state"), *rows])
        else:
            terms = [term for term in terms if term.state == "active"]
            out.writelines(f"{term.term}\n" for term in terms)
    stdout.print(inert(f"Wrote {len(terms):,} terms to {file}."))


@app.command()
def mine(
    file: ExamplesArgument,
    label: LabelOption = None,
    text: TextColumnOption = None,
    positive: PositiveOption = None,
    top: Annotated[int, typer.Option(min=1, help="How many terms to propose at most.")] = 100,
    save: Annotated[bool, typer.Option("--save", help="Keep the proposals, to add or block later.")] = False,
    as_json: JsonOption = False,
    model: ModelOption = None,
) -> None:
    """Propose new abusive terms from a file, with labels or without."""
    from comity.training import mine as mining

    examples = examples_from(file, text, label, positive, labelled=bool(label or positive))
    terms = mining.mine(folder.load(model), examples, storage.load_user())[:top]
    _print(terms, as_json)
    if save:
        _add_undecided(terms)


def _decide(written: list[str], state: State, norm: str | None = None, model: Path | None = None) -> None:
    loaded = folder.load(model)
    if norm:
        check_term_norm(norm, loaded.names, written[0])
    terms = []

    def change(user: Lexicon) -> Lexicon:
        terms.extend(decided(user, written, state, norm, loaded.folder()))
        return user.plus(terms)

    storage.change_user(change)
    for term in terms:
        stdout.print(
            inert(f"{term.term}: {state}{f', as {term.norm}' * (state == 'active')}. {_MEANINGS[state]}")
        )


def _of_model(term: Term, lexicon: Lexicon) -> bool:
    """A table that version 0.2.0 exported calls a model's learned terms learned, and has no evidence."""
    own = lexicon.get(term.term) if term.score is None else None
    return term.of_a_model or (own is not None and (own.origin, own.state) == (term.origin, term.state))


def _add_undecided(terms: list[Term]) -> None:
    fresh: list[Term] = []

    def change(user: Lexicon) -> Lexicon:
        settled = user.only("active", "blocked", "allowed")
        fresh.extend(Lexicon(term for term in terms if term.term not in settled))
        return user.plus(fresh)

    storage.change_user(change)
    stderr.print(f"Saved {len(fresh):,} terms; {len(Lexicon(terms)) - len(fresh):,} were decided already.")
    if active := sum(term.state == "active" for term in fresh):
        stderr.print(f"{active:,} are active: every text that holds one is flagged.")


def _print(terms: list[Term], as_json: bool) -> None:
    from comity.cli.tables import print_terms

    if as_json:
        typer.echo(json.dumps([asdict(term) for term in terms]))
    elif not terms:
        stdout.print("No terms.")
    else:
        print_terms(terms)
