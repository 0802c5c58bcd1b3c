"""The Vega script that a kernel sends to JupyterLab."""

from unittest.mock import Mock

import pytest

from rsa_helpers.live import widget


@pytest.mark.parametrize(("directory", "bundle_count"), [("new", 1), ("a file/unusable", 2)])
def test_a_writable_cache_spares_bundling_vega_again(
    tmp_path, monkeypatch, directory, bundle_count
):
    (tmp_path / "a file").touch()
    monkeypatch.setenv("RSA_CACHE_DIR", str(tmp_path / directory))
    monkeypatch.setattr(widget, "get_vega_script", Mock(return_value="'−'"))
    assert [widget._load_vega_script() for _ in range(2)] == ["'−'"] * 2
    assert widget.get_vega_script.call_count == bundle_count
