"""The page's Python, in the real Pyodide under Node.js: checkpoints, errors and completion."""

import json
import random
import re
import subprocess
import sys

import numpy as np
import pytest

from rsa_book.browser.runtime import find_node_program, prepare_runtime
from rsa_book.site.assets import create_package
from support.browser_helpers import ROOT

MAX_CHECKPOINT_BYTES = 80 * 2**20
# A cell that lasts this long is checkpointed on any processor.
BUSY_WAIT_SOURCE = (
    "import time\nend = time.monotonic() + 0.045\nwhile time.monotonic() < end: pass\n"
)
SETUP = """from rsa_helpers import *
from rsa_helpers.exercises import check
L0 = Table([[1, 1], [0, 1]], word=["some", "all"], n=[1, 2]).normalise("n")"""


class InterpreterClient:
    """Calls the interpreter's methods. Keeps the last call's events and the checkpoints' size."""

    def __init__(self, process):
        self.process = process

    def call(self, method, *args):
        print(json.dumps([method, *args]), file=self.process.stdin, flush=True)
        response = json.loads(self.process.stdout.readline())
        self.events, self.checkpoint_bytes = response["events"], response["checkpointBytes"]
        return response["result"]

    def render(self, *cells):
        """Return the text that the last of `cells` shows."""
        outputs = self.call("render", create_program(*cells))["outputs"]
        return "\n".join(map(get_text, outputs))

    def get_executed_indices(self):
        return [event["cellIndex"] for event in self.events if "cellIndex" in event]


def create_program(*cells):
    return [{"source": cell} if isinstance(cell, str) else cell for cell in cells]


def get_text(tree):
    return tree if isinstance(tree, str) else "".join(map(get_text, tree[2:]))


@pytest.fixture(scope="module")
def python(tmp_path_factory):
    package = tmp_path_factory.mktemp("interpreter") / "package.zip"
    package.write_bytes(create_package(ROOT))
    options = {
        "runtimeUrl": f"{prepare_runtime().as_uri()}/",
        "packageUrl": package.as_uri(),
        "maxCheckpointBytes": MAX_CHECKPOINT_BYTES,
    }
    server = ROOT / "tests" / "support" / "interpreter_server.mjs"
    command = [find_node_program("node"), server, json.dumps(options)]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(command, encoding="utf-8", **pipes) as process:
        yield InterpreterClient(process)


def test_unchanged_slow_cells_do_not_run_again(python):
    slow_cells = [f"{BUSY_WAIT_SOURCE}x = [1]", f"{BUSY_WAIT_SOURCE}x.append(2)"]
    assert python.render(*slow_cells, "x.append(3); x") == "[1, 2, 3]"
    assert python.render(slow_cells[0]) == ""
    assert python.get_executed_indices() == []
    assert python.render(*slow_cells, "x.append(4); x") == "[1, 2, 4]"
    assert python.get_executed_indices() == [2]


STATEMENTS = [
    "x.append({0})",
    "x = [{0}]",
    "log.write('{0}'); log.flush()",
    "log.seek(0); log.write('{0}'); log.flush()",
    "log.close()",
    "Path('f{0}').write_text('{0}')",
    "os.rename(min(os.listdir()), 'r{0}')",
    "os.remove(max(os.listdir()))",
    "os.mkdir('d{0}'); os.chdir('d{0}')",
    "x.append(random.randrange(99)); x.append(int(np.random.rand() * 99))",
    "import colorsys; colorsys.ONE_THIRD += {0}; x.append(round(colorsys.ONE_THIRD))",
    "x.append(int(np.fft.fft([{0}, 1])[0].real))",
    "np.set_printoptions(precision={0})",
    "os.environ['VALUE'] = '{0}'",
]
PROLOGUE = """import os, random, numpy as np
from pathlib import Path
root, x, log = Path.cwd(), [], open("log", "w")
random.seed(1), np.random.seed(2)"""
REPORT = """paths = sorted(root.rglob("*"))
files = [(str(path.relative_to(root)), path.is_file() and path.read_text()) for path in paths]
print(x, files, log.closed, Path.cwd().relative_to(root), np.array([1 / 7]), os.getenv("VALUE"))"""
CPYTHON_RUNNER = """import contextlib, json, sys
for source in json.load(sys.stdin):
    with contextlib.suppress(Exception):
        exec(source)"""


def test_random_edits_give_the_result_of_a_fresh_cpython_process(python, tmp_path):
    generator = random.Random(1)

    def create_source():
        return generator.choice(STATEMENTS).format(generator.randrange(1, 8))

    sources = [create_source() for _ in range(7)]
    for step in range(16):
        for index in generator.sample(range(len(sources)), 2):
            sources[index] = create_source()
        # Cells without the delay are replayed, so both paths are tested.
        cells = [
            f"{BUSY_WAIT_SOURCE * (index % 3 > 0)}{source}" for index, source in enumerate(sources)
        ]
        python.render(PROLOGUE, *cells)
        python.render(PROLOGUE, *cells[: generator.randrange(7)])  # move back, then forward
        (directory := tmp_path / str(step)).mkdir()
        expected = subprocess.check_output(
            [sys.executable, "-c", CPYTHON_RUNNER],
            input=json.dumps([PROLOGUE, *sources, REPORT]),
            cwd=directory,
            text=True,
        )
        assert python.render(PROLOGUE, *cells, REPORT) == expected.strip(), sources


def test_a_checkpoint_keeps_its_libraries_and_javascript_references(python):
    cells = [
        BUSY_WAIT_SOURCE,
        f"{BUSY_WAIT_SOURCE}from js import Math\nnp.fft.fft([1])",
        BUSY_WAIT_SOURCE,
    ]
    python.render(*cells, "0")
    python.call("call", create_program(BUSY_WAIT_SOURCE), "builtins:hasattr", "results")
    # This loads the library elsewhere.
    python.call("inspect", create_program(BUSY_WAIT_SOURCE), "np.fft.")
    assert python.render(*cells, "print(Math.abs(-2), np.fft.fft([3]))") == "2 [3.+0.j]"
    assert python.get_executed_indices() == [3]


def test_checkpoints_stay_within_their_limit_and_ignore_freed_memory(python):
    cells = [f"{BUSY_WAIT_SOURCE}x = np.full(2**21, {index}.5)" for index in range(6)]  # 16 MB each
    assert python.render(*cells, "print(x[-1])") == "5.5"
    assert MAX_CHECKPOINT_BYTES / 2 < python.checkpoint_bytes <= MAX_CHECKPOINT_BYTES
    assert python.render(*cells[:2], "print(x[-1])") == "1.5"
    assert python.render(f"{BUSY_WAIT_SOURCE}x = np.ones(2**24)", "print(x.sum())") == "16777216.0"
    assert python.checkpoint_bytes <= MAX_CHECKPOINT_BYTES
    temporary = f"{BUSY_WAIT_SOURCE}total = np.ones(2**24).sum()"
    python.render(temporary, "0")
    assert python.render(temporary, "print(total)") == "16777216.0"
    assert python.get_executed_indices() == [1]


def test_an_explorer_leaves_no_trace_in_the_cells_below(python):
    explorer = """from rsa_helpers import controls
from rsa_helpers.explore import explore
calls = []
explore(lambda alpha: calls.append(alpha) or str(alpha), alpha=controls.alpha())"""
    before = python.render(explorer, "calls")
    response = python.call("respond", create_program(explorer), 0, {"values": {"alpha": 3}})
    assert "3" in get_text(response["view"])
    assert python.render(explorer, "calls") == before


def test_random_numbers_follow_the_seed_unless_a_cell_sets_its_own(python):
    draw = "import random\nrandom.random(), np.random.rand(), np.random.default_rng().random()"
    first, second, again = (eval(python.render({"source": draw, "seed": s})) for s in (1, 2, 1))
    assert first == again == eval(python.render("# an added cell", {"source": draw, "seed": 1}))
    assert not set(first) & set(second)
    assert python.render("np.random.seed(3)", {"source": "np.random.rand()", "seed": 9}) == str(
        np.random.RandomState(3).rand()
    )


def test_data_files_are_replaced_whole_and_restored_after_a_write(python, tmp_path):
    (tmp_path / "a.csv").write_text("word,n\nsome,2\n")
    python.call("setFiles", [{"name": "data/a.csv", "url": (tmp_path / "a.csv").as_uri()}])
    python.render("open('data/a.csv', 'r+').write('oops')")
    read = "import csv\nlist(csv.DictReader(open('data/a.csv')))"
    assert python.render(read) == "[{'word': 'some', 'n': '2'}]"
    python.call("setFiles", [])
    assert re.search("FileNotFoundError.*\n.*Attach a file", python.render(read))


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("1/2", "^0.5$"),
        ("help(speaker)", "(?s)^Help on function speaker.*alpha"),
        ("help(np.convolve)", "linear convolution"),
        ("len?", "number of items"),
        ("%matplotlib inline\n7 % 4", "^3$"),
        ("print(1)\n2;", "^1$"),
        ("print(1)\n('é');  # quiet", "^1$"),
        ("  x = 2\n  x  # shown;", "^2$"),
        ("np.random.seed = 1\nnp.random.seed(1)", "not callable"),
        ("print(np.random.seed(1))", "^None$"),
        ("input()", "^The page cannot ask for input.*$"),
        ("!pip install x", "^Line 1: the page cannot install.*$"),
        ("%timeit 1", "^Line 1: .* Delete %timeit.*$"),
        ("import pandas", "use JupyterLab"),
        ("import matplotlib.pyplot", "matplotlib is not available.*use JupyterLab"),
        ("from rsa_helpers import fitting", "rsa_helpers.fitting is not available.*JupyterLab"),
        ("import seaborn", "%pip install"),
        ("import statsmodels", "%pip install"),
        ("x = 1\nL0.given('smoe')", "^Line 2: L0.given.'smoe'.\n.*Did you mean 'some'.*$"),
        ("L0.normalize('n')", "normalise"),
        ("x = \u201csome\u201d", "curly quotes"),
        ("x =\u00a01", "non-breaking space"),
        ("x = 1\n\nif x\n", "^Line 3: if x\nSyntaxError.*$"),
        ("def f(): f()\nf()", "^(.*\n){1,3}RecursionError.*$"),
        ("raise SystemExit", "SystemExit"),
        ("while True: print('again')", "Stopped after 20,000 characters"),
        ("for n in range(9999): print(end=f'\\rstep {n}')", "^step 9998$"),
        ("print(end='\\rwait'); print(end='\\r    \\r')", "^$"),
        ("check('speakers.four_exams', 1/16)\nprint('and')", "(?s)(?=.*Correct.).*and"),
        ("def f(n): return eval('n + 1')\nf(1)", "^2$"),
        ("import pickle\ndef f(): pass\npickle.loads(pickle.dumps(f)) is f", "^True$"),
        (
            "from numpy import *\nnp.testing.assert_equal(1, 1)\nimport doctest\n"
            "def f():\n  '>>> 1\\n1'\ndoctest.run_docstring_examples(f, {}, verbose=True)",
            "\nok$",
        ),
    ],
)
def test_ordinary_python_works_or_says_what_to_do(python, source, expected):
    assert re.search(expected, python.render(SETUP, source))


def test_a_logger_prints_in_the_cell_that_calls_it(python):
    setup = "import logging\nlogging.warning('first')"
    assert python.render(setup, "logging.warning('second')") == "WARNING:root:second"


@pytest.mark.parametrize(
    "expression",
    [
        "(np.arange(433)**3).sum()",
        "np.prod(range(1, 21)), np.power(10, 12), np.dot([10**5], [10**5])",
        "np.cumsum([2**30] * 3), np.multiply.reduce([10**5] * 3)",
        "np.add.reduce(np.ones((2, 3), int), axis=1), np.logaddexp.reduce(np.zeros(2))",
        "(np.ones(2) > 0) * 10**5 * 10**5, (np.ones(999) > 0).sum()**4",
        "np.full(2, 1e10).astype(int), np.ones(1, int) << 40",
        "np.array([2**31 - 1]) + 1, np.nonzero(np.ones(99))[0][-1:]**6",
        "np.array('int'), np.full(2, 'int'), np.array([2**40], 'int'), np.dtype('int')",
        "list(map(np.prod, [[10**5] * 3]))",
        "np.bincount(np.arange(3)), np.arange(3).repeat(np.arange(3))",
        "eval(b'lambda: np.prod(np.arange(1, 17))')()",
        "exec('x = np.arange(17)[1:].prod()', names := {'np': np}) or names['x']",
    ],
)
def test_integers_have_64_bits_as_in_jupyterlab(python, expression):
    assert python.render(f"({expression})") == repr(eval(expression, {"np": np}))


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["m = [1]", "m = 2", "m[0]"], [("m", 1)]),
        (["m = [1]\ndef f(): return m[0]", "m = 2", "f()"], [("m", 1)]),
        (["m = [1]", "m = []", "copy = m * 2", "copy[0]"], [("m", 1)]),
        (["sum = 3", "sum([1])"], [("sum", 0)]),
        (["m = 1", "m = 2", "1 / 0"], []),
        (["import os", "import os", "os.nothing"], []),
    ],
)
def test_an_error_lists_the_reassigned_names_that_it_depends_on(python, cells, expected):
    reassignments = python.call("render", create_program(*cells))["reassignments"]
    assert [(each["name"], each["cellIndex"]) for each in reassignments] == expected


@pytest.mark.parametrize(
    ("text", "prefix", "label", "signature"),
    [
        ("x = 1\nL0.giv", "giv", "given", ""),
        ("pragm", "pragm", "pragmatic_listener", ""),
        ("L0.sum('wo", "wo", "word", "sum("),
        ('L0.given(word="so', "so", "some", "given("),
        ("L0.at(n=len([1, ')']), wo", "wo", "word=", "at("),
        ("speaker(L0,  # (\n    al", "al", "alpha=", "speaker("),
    ],
)
def test_completions_and_signatures(python, text, prefix, label, signature):
    response = python.call("inspect", create_program(SETUP), text)
    assert response["prefix"] == prefix
    assert label in [option["label"] for option in response["options"]]
    assert "".join(response.get("signature", "").partition("(")[:2]) == signature
