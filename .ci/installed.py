"""Tries an installed copy of the package, with only its required dependencies."""

import subprocess
import sys
import tempfile
from pathlib import Path

import labelrank

package = Path(labelrank.__file__).parent
assert package.is_relative_to(sys.prefix), f"{package} is not the installed copy"
assert (package / "py.typed").exists() and (package / "_native.pyi").exists()
assert len(labelrank.datasets.names()) == 21

with tempfile.TemporaryDirectory() as folder:

    def run(line: str) -> str:
        command = [Path(sys.prefix, "bin", "labelrank"), *line.split()]
        return subprocess.check_output(command, cwd=folder, text=True)

    run("examples")
    assert run("evaluate examples/starwars.csv --ranks rank_*").startswith("The features help:")
    run("fit examples/music.csv --id person -o model.lrk")
    ranker = labelrank.load(Path(folder, "model.lrk"))
    young = {"age": 16, "hours_per_week": 3, "home": "city", "plays_instrument": False}
    assert ranker.predict_top(young).tolist() == [["Pop"]]

print(f"labelrank {labelrank.__version__} works from {package}")
