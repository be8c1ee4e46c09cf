"""Build the site in `_build/html`: `python -m tools.book`. Any warning is an error."""

import os
import shutil
import subprocess
import sys
import sysconfig
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).parents[1]
BUILD = ROOT / "_build"
SITE = BUILD / "html"
EDITION = BUILD / "edition"
KERNEL_SETTINGS = {
    "TQDM_DISABLE": "1",  # on a slow machine, a progress bar would end up in a notebook's output
    "OPENBLAS_NUM_THREADS": "1",  # on a busy one, threads make small matrices many times slower
}


def run(*command: str | Path) -> None:
    """If the command fails it has said why, so stop without a traceback."""
    if status := subprocess.run(command, cwd=ROOT, env=os.environ | KERNEL_SETTINGS).returncode:
        sys.exit(status)


def update_site() -> None:
    """Rebuild whatever has changed since the last build. All downloads are the edition's."""
    run(sys.executable, "-m", "tools.edition")
    shutil.copytree(EDITION / "assignments", BUILD / "assignments", dirs_exist_ok=True)
    program = Path(sysconfig.get_path("scripts"), "jupyter-book")
    with ThreadPoolExecutor() as pool:  # the notebooks run one at a time, and leave a core idle
        slides = pool.submit(run, sys.executable, "-m", "tools.slides", "--site")
        run(program, "build", ROOT, "--warningiserror", "--nitpick", "--keep-going")
        slides.result()
    for download in (SITE / "_sources").rglob("*.ipynb"):
        student_copy = EDITION / download.relative_to(SITE / "_sources")
        if student_copy.exists():
            shutil.copy(student_copy, download)
        else:  # left by an earlier build
            download.unlink()


def build_site() -> None:
    """Start from nothing, so that every notebook runs and no earlier page is left behind."""
    for folder in (SITE, BUILD / ".doctrees", BUILD / "jupyter_execute"):
        if folder.exists():
            shutil.rmtree(folder)
    update_site()


if __name__ == "__main__":
    build_site()
