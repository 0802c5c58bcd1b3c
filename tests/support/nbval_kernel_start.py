"""Starts nbval's kernels, which render no SVG: nbval compares text, and the build renders it."""


def start_kernel():
    import runpy

    import vl_convert

    from rsa_book.files import KERNEL_STARTUP_SCRIPT

    runpy.run_path(KERNEL_STARTUP_SCRIPT)
    vl_convert.vegalite_to_svg = lambda *_, **__: "<svg></svg>"


start_kernel()
del start_kernel  # this runs in the notebook's namespace
