"""Runs the notebooks and stores them with their outputs, made small: python scripts/refresh_notebooks.py [FILE...]

It needs the package with its `test` extra.
"""

import base64
import io
import re
import sys
import tempfile
from pathlib import Path
from typing import Any

import nbclient
import nbformat
from PIL import Image

import earful

NOTEBOOKS = Path(__file__).parents[1] / "python/notebooks"
WAV_SOURCE = re.compile(r"data:audio/wav;base64,([^\"]+)")
COLOURS = 64


def with_a_palette(png: str) -> str:
    smaller = io.BytesIO()
    picture = Image.open(io.BytesIO(base64.b64decode(png))).convert("RGB")
    picture.quantize(COLOURS, Image.Quantize.FASTOCTREE).save(smaller, "PNG", optimize=True)
    return base64.b64encode(smaller.getvalue()).decode()


def as_mp3(source: re.Match[str]) -> str:
    """A tenth of the size, and every browser plays it."""
    clip = earful.load(base64.b64decode(source[1]))
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "sound.mp3")
        earful.save(path, clip.samples, clip.sample_rate)
        return f"data:audio/mpeg;base64,{base64.b64encode(path.read_bytes()).decode()}"


def shrink(data: dict[str, Any]) -> None:
    if "image/png" in data:
        data["image/png"] = with_a_palette(data["image/png"])
    if "text/html" in data:
        data["text/html"] = WAV_SOURCE.sub(as_mp3, data["text/html"])


def refresh(path: Path) -> None:
    notebook = nbformat.read(path, as_version=4)  # type: ignore[no-untyped-call]
    with tempfile.TemporaryDirectory() as folder:
        resources = {"metadata": {"path": folder}}
        nbclient.NotebookClient(notebook, timeout=300, record_timing=False, resources=resources).execute()
    notebook.metadata.language_info = {"name": "python"}
    for cell in notebook.cells:
        if cell.cell_type == "code":
            # Standard error has progress bars, and notices that name the machine's own folders.
            cell.outputs = [output for output in cell.outputs if output.get("name") != "stderr"]
            for output in cell.outputs:
                shrink(output.get("data", {}))
    nbformat.write(notebook, path)  # type: ignore[no-untyped-call]
    print(f"{path.name}: {path.stat().st_size // 1000} kB")


if __name__ == "__main__":
    for each in [Path(name) for name in sys.argv[1:]] or sorted(NOTEBOOKS.glob("*.ipynb")):
        refresh(each)
