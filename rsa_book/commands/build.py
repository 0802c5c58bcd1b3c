"""Build the site, with warnings as errors."""

import os
import re
import shutil
from argparse import Namespace
from io import StringIO
from pathlib import Path
from unittest.mock import patch

from jupyter_book.config import get_final_config
from sphinx.application import Sphinx
from sphinx.util.console import nocolor
from sphinx.util.docutils import docutils_namespace, patch_docutils

from rsa_book import notebooks
from rsa_book.browser.runtime import prepare_runtime
from rsa_book.commands import SITE_DIRECTORY, course, get_program_name, require_book
from rsa_book.errors import BookError, format_excerpt
from rsa_book.files import BUILD_DIRECTORY, write_atomically
from rsa_book.site import publishing, sources

DOCTREE_DIRECTORY = BUILD_DIRECTORY / ".doctrees"
SUCCESS_MARKER = DOCTREE_DIRECTORY / "succeeded"
MAX_PROBLEM_COUNT = 8
# After these warnings, the code is only left unhighlighted.
IGNORED_WARNING = re.compile("Pygments lexer name|Lexing literal_block")
# MyST-NB numbers a cell's lines from 10,000 times its position in the notebook that it was given.
CELL_LOCATION = re.compile(r"^(.*?)\.ipynb(?:\.rst)?:(\d+)\d{4}:", re.MULTILINE)


def build_site(with_solutions: bool | None = None, save_as_default: bool = False) -> bool:
    """Build this edition, or by default the current one, and return whether it has solutions.

    With `save_as_default`, later builds default to the same edition.
    """
    require_book()
    with publishing.lock_build(BUILD_DIRECTORY):
        course.migrate_config()
        if save_as_default and with_solutions is not None:
            course.save_edition(with_solutions)
        if with_solutions is None:
            with_solutions = course.resolve_edition()
        with publishing.stage_site(BUILD_DIRECTORY, SITE_DIRECTORY, with_solutions) as staging:
            fingerprint = course.compute_fingerprint(with_solutions)
            run_sphinx("html", staging, with_solutions)
        write_atomically(course.FINGERPRINT_PATH, fingerprint)
    return with_solutions


def run_sphinx(builder: str, output_directory: Path, with_solutions: bool) -> None:
    """Build as `jupyter-book build` does. Raises BookError for any warning."""
    prepare_runtime()
    print(f"Building {course.describe_edition(with_solutions)}.", flush=True)
    if not SUCCESS_MARKER.exists():  # Sphinx does not repeat the warnings of a cached doctree
        shutil.rmtree(DOCTREE_DIRECTORY, ignore_errors=True)
    SUCCESS_MARKER.unlink(missing_ok=True)
    root, log = Path.cwd(), StringIO()
    options = {"external_toc_path": course.TOC_PATH.name, "latex_individualpages": False}
    config, _ = get_final_config(
        user_yaml=root / course.CONFIG_PATH, cli_config=options, sourcedir=root
    )
    config |= {"rsa_solutions": with_solutions, "rsa_managed": True}
    nocolor()
    try:
        # The extension sets an environment variable that later subprocesses must not inherit.
        with patch_docutils(), docutils_namespace(), patch.dict(os.environ):
            app = Sphinx(
                root, None, output_directory, DOCTREE_DIRECTORY, builder, config, None, log
            )
            app.build(force_all=True)
    except Exception as error:
        cause = _find_root_cause(error)
        if isinstance(cause, BookError):
            raise cause from None
        problems = [format_excerpt(f"{type(cause).__name__}: {cause}")]
    else:
        problems = _format_warnings(log.getvalue().replace(f"{root}{os.sep}", ""))
    if len(problems) > MAX_PROBLEM_COUNT:
        problems[MAX_PROBLEM_COUNT:] = [f"... and {len(problems) - MAX_PROBLEM_COUNT} more."]
    if problems:
        raise BookError("\n".join(["The build failed.", *problems]))
    SUCCESS_MARKER.touch()


def _find_root_cause(error: BaseException) -> BaseException:
    """Return the first exception in the chain of `error`.

    Sphinx wraps it, and may raise another during cleanup.
    """
    if isinstance(error, shutil.Error) and isinstance(error.args[0], list):
        return OSError(error.args[0][0][2])  # copytree lists (source, target, reason) for each file
    cause = error.__cause__ if error.__suppress_context__ else error.__context__
    return _find_root_cause(cause) if cause else error


def _format_warnings(log: str) -> list[str]:
    def describe_location(match: re.Match[str]) -> str:
        cell = sources.create_myst_notebook(Path(match[1]).as_posix()).cells[int(match[2]) - 1]
        return f"{notebooks.describe_cell(Path(f'{match[1]}.ipynb'), cell)}:"

    lines = CELL_LOCATION.sub(describe_location, log.replace("WARNING: ", "")).splitlines()
    return [
        line[:400]
        for line in dict.fromkeys(lines)
        if line.strip() and not IGNORED_WARNING.search(line)
    ]


def main(arguments: Namespace) -> None:
    with_solutions, program = (
        build_site(arguments.solutions, save_as_default=True),
        get_program_name(),
    )
    print(f"{SITE_DIRECTORY} holds {course.describe_edition(with_solutions)}.")
    print(f"For the other edition: {program} build --{'no-' * with_solutions}solutions")
    print(f"Put that directory on a static host, or see it with: {program} serve")
