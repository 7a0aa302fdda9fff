"""Imports point one way."""

import ast
from importlib.util import resolve_name
from pathlib import Path

import comity

SOURCE = Path(comity.__file__).parent
# A layer may import itself and those before it.
LAYERS = [
    *("version", "errors", "files", "message", "verdict"),
    *("text", "lexicon", "model", "rules", "reasons", "chat", "moderator", "__init__"),
    *("readers", "display", "charts", "pages", "scanning", "replaying", "training"),
    *("store", "review", "platforms", "server", "cli", "__main__"),
]


def layer(path):
    return path.relative_to(SOURCE).parts[0].removesuffix(".py")


def imports():
    """Each source file with each dotted name that it imports, inside functions too."""
    for path in SOURCE.rglob("*.py"):
        package = ".".join(path.relative_to(SOURCE.parent).parts[:-1])
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import):
                yield from ((path, alias.name) for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                module = resolve_name("." * node.level + (node.module or ""), package)
                yield from ((path, f"{module}.{alias.name}") for alias in node.names)


def test_every_module_has_a_place_in_the_order():
    assert {layer(path) for path in SOURCE.rglob("*.py")} <= set(LAYERS)


def test_a_layer_imports_only_those_before_it():
    wrong = []
    for path, name in imports():
        package, inside, *_ = [*name.split("."), "__init__"]
        imported = inside if inside in LAYERS else "__init__"
        if package == "comity" and LAYERS.index(imported) > LAYERS.index(layer(path)):
            wrong.append(f"{path.relative_to(SOURCE)} imports {name}")
    assert wrong == []


def test_the_package_imports_nothing_that_is_left_out_of_it():
    outside = ("recipe", "benchmarks", "tests")
    assert [(path, name) for path, name in imports() if name.split(".")[0] in outside] == []
