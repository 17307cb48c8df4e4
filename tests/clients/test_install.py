"""Installs the package into an empty environment outside the checkout, and runs it there."""

import shutil
import subprocess
import sys
import venv

import pytest
from harness import CAR, PACKAGE, PATIENCE, VOITURE, environment

PIP = [sys.executable, "-m", "pip", "-q", "--disable-pip-version-check"]
USE = f"""
import importlib.resources, sys
import searchlight_client
assert searchlight_client.__file__.startswith(sys.prefix)
assert importlib.resources.files(searchlight_client).joinpath("py.typed").is_file()
print(searchlight_client.Client().attention({CAR!r}, target_lang="fr").target.text)
"""


def run(*command, cwd, stdin="", **variables):
    env = environment(**variables)
    del env["PYTHONPATH"]
    ended = subprocess.run(
        command, cwd=cwd, env=env, input=stdin, capture_output=True, text=True, timeout=PATIENCE
    )
    assert ended.returncode == 0, ended.stderr
    return ended.stdout


@pytest.fixture(scope="module")
def place(tmp_path_factory):
    """Holds `env`, and in `repository` a copy of the package as it is now, committed or not."""
    folder = tmp_path_factory.mktemp("install")
    venv.create(folder / "env", symlinks=True)
    shutil.copytree(
        PACKAGE, folder / "repository/clients/python", ignore=shutil.ignore_patterns("__pycache__", ".*")
    )
    return folder


def wheel(place):
    run(*PIP, "wheel", "--no-deps", "--no-build-isolation", "./repository/clients/python", cwd=place)
    return next(place.glob("*.whl"))


def git_url(place):
    git = ["git", "-c", "user.name=test", "-c", "user.email=test@localhost", "-c", "commit.gpgsign=false"]
    for step in (["init", "-q"], ["add", "."], ["commit", "-qm", "Add the package"]):
        run(*git, *step, cwd=place / "repository")
    return f"git+file://{place}/repository#subdirectory=clients/python"


@pytest.mark.parametrize("source", [wheel, git_url])
def test_installed(source, place, daemon, client):
    python, command = place / "env/bin/python", place / "env/bin/searchlight-client"
    pip = [*PIP, "--python", python]
    assert not command.exists()
    try:
        run(*pip, "install", "--no-compile", source(place), cwd=place)
        there = {"cwd": place, "SEARCHLIGHT_URL": daemon.url}
        assert run(python, "-c", USE, **there) == f"{VOITURE}\n"
        links = run(command, "align", "--target-lang", "fr", stdin=f"{CAR} ||| {VOITURE}\n", **there)
        assert links == client.align(CAR, VOITURE, target_lang="fr").alignment.pharaoh + "\n"
    finally:
        run(*pip, "uninstall", "-y", "searchlight-client", cwd=place)
