"""The files, macros and headings that the manual names exist."""

import re

import pytest
from harness import ROOT

pytestmark = pytest.mark.quick
PAGES = {path: path.read_text() for path in [ROOT / "README.md", ROOT / "CHANGELOG.md", *ROOT.glob("docs/*.md")]}
DBT_FUNCTIONS = {"ref", "env_var"}


def list_anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.M)
    return [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


def test_links():
    broken_links = []
    for page, text in PAGES.items():
        for name, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", text):
            target = page.parent / name if name else page
            if not target.exists() or (anchor and anchor not in list_anchors(target)):
                broken_links.append((page.name, name, anchor))
    assert broken_links == []


def test_paths():
    paths = re.findall(r"`((?:macros|models|udfs|tests|benchmarks)/[\w./]*)`", "".join(PAGES.values()))
    assert paths and [path for path in paths if not (ROOT / path).exists()] == []


def test_macros():
    macros = re.findall(r"{% macro (\w+)", "".join(path.read_text() for path in ROOT.glob("macros/**/*.sql")))
    names = set(re.findall(r"`(\w+)\(\)`", "".join(PAGES.values())))
    assert names and names - DBT_FUNCTIONS - set(macros) == set()
