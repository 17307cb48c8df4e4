"""scripts/serve and scripts/test on systems that they do not support, with every installer replaced."""

import os
import shutil
import subprocess

import pytest
from daemon import PATIENCE, ROOT

TOOLS = ["apt-get", "sudo", "cmake", "python3"]
UNSUPPORTED = {
    "Fedora Linux 41": "ID=fedora\nVERSION_ID=41",
    "Arch Linux": "ID=arch",
    "Rocky Linux 9.4": 'ID="rocky"\nID_LIKE="rhel centos fedora"\nVERSION_ID="9.4"',
    "Debian GNU/Linux 11 (bullseye)": 'ID=debian\nVERSION_ID="11"',
    "Ubuntu 22.04.5 LTS": 'ID=ubuntu\nID_LIKE=debian\nVERSION_ID="22.04"',
    "Linux Mint 21.3": 'ID=linuxmint\nID_LIKE="ubuntu debian"\nVERSION_ID="21.3"\nUBUNTU_CODENAME=jammy',
}


def run_script(folder, script, release):
    """Runs a copy of the script. Gives its result and the paths that it made; a tool's call makes one."""
    shutil.copytree(ROOT / "scripts", folder / "scripts")
    (folder / "bin").mkdir()
    for tool in TOOLS:
        (folder / "bin" / tool).write_text('#!/bin/sh\ntouch "$0.called"\nexit 9\n')
        (folder / "bin" / tool).chmod(0o755)
    if release:
        (folder / "os-release").write_text(release + "\n")
    before = set(folder.rglob("*"))
    env = {"PATH": f"{folder}/bin:{os.defpath}", "HOME": folder, "OS_RELEASE": folder / "os-release"}
    ended = subprocess.run(
        [folder / "scripts" / script], cwd=folder, env=env, capture_output=True, text=True, timeout=PATIENCE
    )
    return ended, set(folder.rglob("*")) - before


@pytest.mark.parametrize("script", ["serve", "test"])
@pytest.mark.parametrize("system", [*UNSUPPORTED, None])
def test_an_unsupported_system_is_named_and_left_as_it_was(tmp_path, script, system):
    release = system and f'PRETTY_NAME="{system}"\n{UNSUPPORTED[system]}'
    ended, made = run_script(tmp_path, script, release)
    assert (ended.returncode, ended.stdout, made) == (1, "", set())
    assert f"this is {system or 'Linux'} on" in ended.stderr
    assert "docker compose" in ended.stderr


@pytest.mark.parametrize("script", ["serve", "test"])
@pytest.mark.parametrize(
    "release", ['ID=debian\nVERSION_ID="12"', "ID=debian", 'ID=ubuntu\nID_LIKE=debian\nVERSION_ID="24.04"']
)
def test_a_supported_system_goes_on_to_the_tools(tmp_path, script, release):
    ended, made = run_script(tmp_path, script, release)
    assert (ended.returncode, [path.suffix for path in made]) == (9, [".called"])
