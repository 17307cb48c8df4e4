"""`cmake --install` into a folder, used as its users would. The build must have made every target."""

import os
import re
import subprocess

import daemon
import pytest
from daemon import BINARY, ROOT, TOY_T5, Daemon


def output(*command, **env):
    ended = subprocess.run(command, env=os.environ | env, capture_output=True, text=True)
    assert ended.returncode == 0, ended.stdout + ended.stderr
    return ended.stdout


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    folder = tmp_path_factory.mktemp("prefix")
    output("cmake", "--install", BINARY.parent, "--prefix", folder)
    return folder


@pytest.fixture
def libraries(prefix):
    return next(prefix.rglob("libsearchlight.so")).parent


def test_the_program_finds_its_models(prefix, monkeypatch):
    monkeypatch.setattr(daemon, "BINARY", prefix / "bin" / "searchlight")
    with Daemon() as served:
        models = served.client.get("/v1/models").json()["models"]
        assert [model["id"] for model in models] == ["lstm-en-fr", "lstm-en-fr-fixed"]
        assert "voiture" in served.post("translate", text="The car is red.")["translation"]
    installed = {path.name for path in (prefix / "share/searchlight/models").iterdir()}
    assert installed == {"lstm-en-fr", "lstm-en-fr-fixed", "profiles", "README.md"}


def test_the_library_exports_what_its_headers_declare(prefix, libraries):
    headers = "".join(path.read_text() for path in (prefix / "include/searchlight").iterdir())
    declared = set(re.findall(r"^SL_API [^(;]*?(\w+)[(\[]", headers, re.MULTILINE))
    library = libraries / "libsearchlight.so"
    assert set(output("nm", "-Dj", "--defined-only", library).split()) == declared
    soname = re.search(r"SONAME\s+(libsearchlight\.so\.\d+\.\d+)\n", output("objdump", "-p", library))
    assert (libraries / soname[1]).exists()


@pytest.mark.parametrize("static", [False, True])
def test_the_example_links_through_pkg_config(libraries, tmp_path, static):
    query = ["pkg-config", "--cflags", "--libs", *["--static"] * static, "searchlight"]
    flags = output(*query, PKG_CONFIG_PATH=libraries / "pkgconfig").split()
    flags = ["-l:libsearchlight.a" if static and flag == "-lsearchlight" else flag for flag in flags]
    output("cc", ROOT / "examples/translate.c", *flags, "-o", tmp_path / "translate")
    search = "" if static else libraries
    printed = output(tmp_path / "translate", TOY_T5, "fr", "The mouse sleeps.", LD_LIBRARY_PATH=search)
    assert printed.startswith("La souris dort.\n")


def test_systemd_accepts_the_unit_and_rates_it_well_confined(prefix, tmp_path):
    text = (prefix / "lib/systemd/system/searchlight.service").read_text()
    unit = tmp_path / "searchlight.service"
    unit.write_text(text.replace("ExecStart=", f"ExecStart={prefix}/bin/"))
    verified = subprocess.run(["systemd-analyze", "verify", unit], capture_output=True, text=True)
    assert verified.returncode == 0
    assert unit.name not in verified.stderr
    output("systemd-analyze", "security", "--offline=true", "--threshold=20", unit)
