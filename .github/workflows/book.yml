# Tests every change, and publishes the default branch. In the repository's settings, set the
# source of GitHub Pages to "GitHub Actions".
name: book

on:
  push:
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version: "3.15"
          cache: pip
      - uses: actions/setup-node@v6
        with:
          node-version: 26
      - run: python run.py test

  # The build runs every cell, and is all that publishing waits for. The tests are about the whole
  # book as released, so a course that drops or rewrites chapters may well fail them.
  build:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version: "3.15"
          cache: pip
      - uses: actions/setup-node@v6
        with:
          node-version: 26
      - run: python run.py build
      - uses: actions/upload-pages-artifact@v5
        with:
          path: _build/html

  publish:
    if: github.event_name != 'pull_request' && github.ref_name == github.event.repository.default_branch
    needs: build
    runs-on: ubuntu-latest
    concurrency: pages
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.pages.outputs.page_url }}
    steps:
      - id: pages
        uses: actions/deploy-pages@v5
