"""The notebooks run, and are stored with their pictures and sounds. scripts/refresh_notebooks.py stores them."""

import base64
import io
import json
import re
import subprocess
import sys
from pathlib import Path

import nbclient
import nbformat
import pytest
from matplotlib.image import imread

import earful

ROOT = Path(__file__).parents[2]
NOTEBOOKS = sorted(ROOT.glob("python/notebooks/*.ipynb"))
each_notebook = pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)


@pytest.fixture(autouse=True)
def inline_plots(tmp_path, monkeypatch):
    monkeypatch.delenv("MPLBACKEND", raising=False)
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path))


def outputs(notebook):
    return [output for cell in notebook.cells for output in cell.get("outputs", [])]


def shown(notebook, kind):
    return [output.data[kind] for output in outputs(notebook) if kind in output.get("data", {})]


def pictures(notebook):
    return [imread(io.BytesIO(base64.b64decode(png))) for png in shown(notebook, "image/png")]


def loudnesses(notebook):
    clips = [
        earful.load(base64.b64decode(re.search('base64,([^"]+)', html)[1])) for html in shown(notebook, "text/html")
    ]
    return [earful.measure.loudness(clip.samples, clip.sample_rate) for clip in clips]


@each_notebook
def test_a_notebook_runs_and_gives_what_it_is_stored_with(path, tmp_path):
    stored, fresh = (nbformat.read(path, as_version=4) for _ in range(2))
    nbclient.NotebookClient(
        fresh, timeout=300, startup_timeout=300, resources={"metadata": {"path": tmp_path}}
    ).execute()
    assert [each.text for each in outputs(fresh) if each.get("name") == "stderr" and "Warning" in each.text] == []
    assert len(pictures(stored)) == len(pictures(fresh)) > 0
    assert all(picture[..., :3].std() > 0.03 for picture in pictures(stored))
    assert loudnesses(stored) == pytest.approx(loudnesses(fresh), abs=1)
    assert loudnesses(fresh) and all(-30 < loudness < -14 for loudness in loudnesses(fresh))


@each_notebook
def test_a_stored_notebook_names_no_folder_in_its_outputs(path):
    notebook = nbformat.read(path, as_version=4)
    words = [output.get("text", "") for output in outputs(notebook)] + shown(notebook, "text/plain")
    assert not re.search(r"/\w+/|\w:\\", "\n".join(words) + json.dumps(notebook.metadata))


def test_the_stored_notebooks_are_small():
    assert sum(path.stat().st_size for path in NOTEBOOKS) < 2_000_000


def test_the_script_stores_a_small_picture_and_sound(tmp_path):
    code = "import earful\nclip = earful.demo_clip('fire')\nearful.plot.spectrogram(clip.samples)\nearful.listen(clip)"
    path = tmp_path / "new.ipynb"
    nbformat.write(nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(code)]), path)
    subprocess.run([sys.executable, ROOT / "scripts/refresh_notebooks.py", path], check=True, timeout=300)
    stored = nbformat.read(path, as_version=4)
    assert len(pictures(stored)) == len(loudnesses(stored)) == 1
    assert path.stat().st_size < earful.demo_clip("fire").frames * 2  # less than its WAV alone
