"""Imports point one way. Those inside functions count too."""

import ast
from collections import Counter
from functools import cache
from graphlib import TopologicalSorter

from support import browser_helpers

# What each subpackage or module of rsa_helpers may import, besides itself and the tables in core.
MODELS = {"ans", "quantifiers", "comparison"}
ALLOWED_IMPORTS = {
    "core": set(),
    "cache": set(),
    "ans": set(),
    "quantifiers": {"ans"},
    "comparison": set(),
    "estimation": MODELS,
    "scoring": set(),
    "inference": {"charts", "showing"},  # only inside the methods that draw
    "showing": set(),
    "theme": set(),
    "charts": {"showing", "theme"},
    "live": {"showing", "cache"},
    "explore": {"showing", "charts", "live"},
    "exercises": {"showing", "live"},
    "controls": {*MODELS, "explore"},
    "participant": {*MODELS, "estimation", "showing", "charts", "live", "exercises"},
    "datasets": {*MODELS, "cache"},
    "fitting": {
        *MODELS,
        "estimation",
        "scoring",
        "showing",
        "charts",
        "datasets",
        "inference",
        "theme",
    },
}
MODULE_PATHS = {
    ".".join(path.relative_to(browser_helpers.ROOT).with_suffix("").parts).removesuffix(
        ".__init__"
    ): path
    for path in browser_helpers.ROOT.glob("rsa_*/**/*.py")
}


@cache
def find_imports(module):
    imported = set()
    for node in ast.walk(ast.parse(MODULE_PATHS[module].read_bytes())):
        if isinstance(node, ast.Import):
            imported |= {alias.name for alias in node.names}
        elif isinstance(node, ast.ImportFrom):
            members = (f"{node.module}.{alias.name}" for alias in node.names)
            imported |= {name if name in MODULE_PATHS else node.module for name in members}
    return imported & set(MODULE_PATHS)


def test_there_is_no_import_cycle():
    order = list(
        TopologicalSorter({name: find_imports(name) for name in MODULE_PATHS}).static_order()
    )
    assert order.index("rsa_helpers.core.tables") < order.index("rsa_helpers.core.agents")


def test_each_layer_imports_only_from_those_below_it():
    violations = []
    for module in (name for name in MODULE_PATHS if name.startswith("rsa_helpers.")):
        layer = module.split(".")[1]
        allowed = {f"rsa_helpers.{name}" for name in {layer, "core", *ALLOWED_IMPORTS[layer]}}
        if ALLOWED_IMPORTS[layer] >= MODELS:
            allowed.add("rsa_helpers")
        violations += [
            (module, m) for m in find_imports(module) if ".".join(m.split(".")[:2]) not in allowed
        ]
    assert violations == []


def test_no_two_classes_share_a_name():
    trees = (ast.parse(path.read_bytes()) for path in MODULE_PATHS.values())
    nodes = (node for tree in trees for node in ast.walk(tree))
    counts = Counter(node.name for node in nodes if isinstance(node, ast.ClassDef))
    assert [name for name, count in counts.items() if count > 1] == []
