"""The widgets through which a live output communicates with the kernel in JupyterLab.

anywidget permanently drops a model's messages if its script takes over 2 s to load. So the
anywidget only displays: its scripts and messages travel through plain ipywidgets models.
"""

from collections.abc import Callable
from contextlib import suppress
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any
from uuid import uuid4

import anywidget
import ipywidgets
import traitlets

from rsa_helpers.cache import get_cache_directory
from rsa_helpers.showing.chart_rendering import get_vega_script
from rsa_helpers.showing.markup import WEB_DIRECTORY, Tree


class AssetModel(ipywidgets.Widget):  # type: ignore[misc]
    """The files of web/ and Vega, by name. A kernel sends them once."""

    files: Any = traitlets.Dict().tag(sync=True)


class ChannelModel(ipywidgets.Widget):  # type: ignore[misc]
    """Carries one output's requests and responses, and the `latest` response to its controls."""

    latest: Any = traitlets.Dict().tag(sync=True)


def _load_vega_script() -> str:
    """Bundling Vega takes seconds, so the script is cached if the directory is writable."""
    path = get_cache_directory() / f"vega-{version('vl-convert-python')}.js"
    with suppress(OSError):
        return path.read_text(encoding="utf-8")
    script, partial_path = get_vega_script(), path.with_suffix(f".{uuid4().hex}.part")
    with suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        partial_path.write_text(script, encoding="utf-8")
        partial_path.replace(path)  # atomic, since another kernel may be reading
    return script


@cache
def _create_asset_model() -> AssetModel:
    files = {
        path.name: path.read_text(encoding="utf-8") for path in sorted(WEB_DIRECTORY.iterdir())
    }
    return AssetModel(files={**files, "vega.js": _load_vega_script()})


@cache
def get_course_id() -> str:
    """Return the name of this course's saved work in JupyterLab: the directory that holds book/.

    A notebook outside any course uses its working directory. The result is cached, so that a later
    `os.chdir` does not split a notebook's work.
    """
    working_directory = Path.cwd()
    candidates = (working_directory, *working_directory.parents)
    return str(next((path for path in candidates if (path / "book").is_dir()), working_directory))


class LiveWidget(anywidget.AnyWidget):
    """Displays `tree`, and answers its requests with `respond`."""

    _esm = (WEB_DIRECTORY / "widget-loader.js").read_text(encoding="utf-8")
    options: Any = traitlets.Dict().tag(sync=True)

    def __init__(self, tree: Tree, respond: Callable[[Any], Any]) -> None:
        if _create_asset_model().comm is None:  # after Widget.close_all()
            _create_asset_model.cache_clear()
        channel = ChannelModel()
        channel.on_msg(
            lambda _, sent, __: channel.send(
                {"id": sent["id"], "response": respond(sent["request"])}
            )
        )
        models = {"assetsId": _create_asset_model().model_id, "channelId": channel.model_id}
        super().__init__(options={"tree": tree, "courseId": get_course_id(), **models})
        self.channel = channel
