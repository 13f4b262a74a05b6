"""The commands of the README and the guides run as shown, and print what is shown."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", ROOT / "docs" / "command.md", *sorted(ROOT.glob("docs/guides/*.md"))]
NUMBER = r"([-+]?\d+(?:\.\d+)?)"
# These would build it all again. CI installs the same command through pip.
SETUP = ("cargo install", "pip install", "scripts/test")


def steps(page):
    """Each command, with the lines that it must print."""
    for kind, block in re.findall(r"```(sh|console)\n(.*?)```", page.read_text(), re.DOTALL):
        block = block.replace("\\\n", "").replace("cargo run --release --", "labelrank")
        if kind == "sh":
            yield from ((it, []) for it in block.splitlines() if not it.startswith(SETUP))
        else:
            parts = [it.splitlines() for it in re.split(r"^\$ ", block, flags=re.MULTILINE)[1:]]
            yield from ((command, shown) for command, *shown in parts)


def agree(shown, printed):
    """Words must be equal. The last digits of numbers depend on the type of processor."""
    wanted, found = (re.split(NUMBER, " ".join(it.split())) for it in (shown, printed))
    if wanted[::2] != found[::2]:
        return False
    units = [10.0 ** -len(it.partition(".")[2]) if "." in it else 0 for it in wanted[1::2]]
    numbers = zip(map(float, wanted[1::2]), map(float, found[1::2]), units, strict=True)
    return all(abs(a - b) <= max(0.02 * abs(a), 3 * unit) for a, b, unit in numbers)


def test_a_changed_word_or_figure_does_not_agree():
    assert agree("tau  0.364 helps", "tau 0.365 helps")
    assert not agree("tau 0.364 helps", "tau 0.314 helps")
    assert not agree("tau 0.364 helps", "tau 0.364 harms")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_the_commands_of_a_page(page, tmp_path):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}
    found = list(steps(page))
    assert found
    for command, shown in found:
        line = ["bash", "-o", "pipefail", "-c", command]
        done = subprocess.run(line, cwd=tmp_path, env=environment, capture_output=True, text=True)
        assert done.returncode == 0, f"{command}\n{done.stderr}"
        printed = iter(done.stdout.splitlines())
        for wanted in (it for it in shown if it not in ("", "...")):
            assert any(agree(wanted, it) for it in printed), f"{command}\n{wanted}\n{done.stdout}"
