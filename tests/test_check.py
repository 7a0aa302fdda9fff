"""`comity check`, run as a user runs it."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from comity import Moderator
from comity.text.limits import MAX_TEXT_BYTES

INSULT = "you're an 1d10t"

# Runs the command with sockets forbidden, then prints the modules that it imported. Python cannot see the
# sockets of ONNX Runtime's telemetry, so the run stops unless that is switched off before it loads.
WATCHED = """
import atexit, os, sys

def forbid_sockets(event, arguments):
    loads_runtime = event == "import" and arguments[0] == "onnxruntime"
    if event.startswith("socket.") or (loads_runtime and os.environ.get("ORT_DISABLE_TELEMETRY") != "1"):
        print("telemetry is on" if loads_runtime else event, file=sys.stderr, flush=True)
        os._exit(3)

os.environ.pop("ORT_DISABLE_TELEMETRY", None)
sys.addaudithook(forbid_sockets)
atexit.register(lambda: print(*sys.modules))
from comity.cli import main
main()
"""


def test_a_flag_is_shown_with_its_norm_reason_and_decoded_word(comity):
    result = comity("check", INSULT)
    assert (result.code, result.err) == (0, "")
    assert result.out.splitlines()[:2] == ["Flagged: harassment (new or disguised term)", f"  {INSULT}"]
    assert "1d10t = idiot" in result.out
    assert "flags from" in result.out


def test_a_harmless_text_is_not_flagged(comity):
    result = comity("check", "good morning")
    assert (result.code, result.out.splitlines()[0]) == (0, "Not flagged")
    assert "toxicity" in result.out
    assert "Language" not in result.out


def test_another_language_is_pointed_out(comity):
    assert "ru; the model covers English" in comity("check", "спасибо за стрим").out


@pytest.mark.parametrize(
    "settings", [{}, {"effort": "fast"}, {"effort": "full"}, {"rules": "strict"}], ids=str
)
def test_json_is_the_verdict_that_python_gives(comity, settings):
    text = "😀 you fucking 1d10t"
    result = comity("check", text, "--json", *(f"--{name}={value}" for name, value in settings.items()))
    assert (result.code, result.err, result.out.count("\n")) == (0, "", 1)
    assert json.loads(result.out) == Moderator(**settings).check(text).to_dict()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_dash_reads_standard_input(comity, encoding):
    text = f"héllo\n{INSULT}\n"
    piped = comity("check", "-", "--json", piped=text, encoding=encoding)
    assert piped.out == comity("check", text, "--json").out


def test_the_users_saved_terms_apply(comity):
    comity("lexicon", "add", "turnip")
    assert comity("check", "I planted a turnip").out.startswith("Flagged: harassment (known term)")


@pytest.mark.parametrize("options", [[], ["--json"]], ids=["plain", "json"])
@pytest.mark.parametrize("code", ["\x1b[2J", "\x1b]0;title\x07", "\x9b31m", "\r", "\x08", "\u202e", "\udcff"])
def test_escape_sequences_stay_inert(comity, code, options):
    result = comity("check", f"{code} you stupid id{code}iot", *options)
    assert result.code == 0
    assert result.out.replace("\n", "").isprintable()


def test_a_text_cannot_style_the_output_or_forge_a_line(comity):
    lines = comity("check", "[red]hi[/] :smile:\nFlagged: threat").out.splitlines()
    assert lines[1] == "  [red]hi[/] :smile: Flagged: threat"


def test_a_long_text_is_trimmed_round_its_abuse(comity):
    comity("lexicon", "add", "turnip")
    friendly = "Thanks for the lovely stream. " * 80
    shown = comity("check", f"{friendly}You turnip. {friendly}").out.splitlines()[1]
    assert "You turnip" in shown
    assert len(shown) < len(friendly)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["-"], "1 MB"),
        (["hi", "--rules", "absent.toml"], "absent.toml"),
        (["hi", "--rules", "bad.toml"], "not TOML"),
        (["hi", "--model", "absent"], "not a model folder"),
    ],
)
def test_a_mistake_gets_one_line(comity, arguments, cause):
    Path("bad.toml").write_text("norms: {}")
    result = comity("check", *arguments, piped="a" * (MAX_TEXT_BYTES + 1))
    assert (result.code, result.out, result.err.count("\n")) == (1, "", 1)
    assert cause in result.err


@pytest.mark.parametrize(("effort", "unneeded"), [("full", set()), ("fast", {"onnxruntime"})])
def test_the_command_opens_no_socket_and_imports_nothing_heavy(effort, unneeded):
    command = [sys.executable, "-W", "error", "-c", WATCHED, "check", INSULT, "--json", "--effort", effort]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    assert (result.returncode, result.stderr) == (0, "")
    verdict, modules = result.stdout.splitlines()
    assert json.loads(verdict)["flagged"]
    assert not {"torch", "transformers", "huggingface_hub", "onnx", *unneeded} & set(modules.split())
