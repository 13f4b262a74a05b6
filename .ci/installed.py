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
    table, model = Path(folder, "tastes.csv"), Path(folder, "model.lrk")
    table.write_text("age,ranking\n18,Pop>Jazz\n22,Pop>Jazz\n61,Jazz>Pop\n67,Jazz>Pop\n")
    command = [Path(sys.prefix, "bin", "labelrank"), "fit", table, "-o", model]
    subprocess.run([*command, "--method", "lwd", "--neighbors", "1"], check=True)
    assert labelrank.load(model).predict_top([[20], [70]]).tolist() == [["Pop"], ["Jazz"]]

print(f"labelrank {labelrank.__version__} works from {package}")
