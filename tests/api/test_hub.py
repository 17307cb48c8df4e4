"""Downloads from a mock of the hub, and the cache that they leave."""

import fcntl
import json
import resource
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from daemon import PATIENCE, TOY_MARIAN, Daemon, environment, run
from mock_hub import LARGE, NAME, MockHub, checksum
from safetensors.numpy import load, save

WEIGHTS = "model.safetensors"
TOY = {path.name: path.read_bytes() for path in TOY_MARIAN.iterdir()}
FILES = TOY | {WEIGHTS: save(load(TOY[WEIGHTS]), {"padding": " " * LARGE})}
UNNEEDED = {"pytorch_model.bin": b"0", "tf_model.h5": b"1", "README.md": b"2"}


@pytest.fixture
def hub(tmp_path):
    hub = MockHub(FILES | UNNEEDED)
    hub.root = tmp_path / "hub" / "models--toys--marian"
    hub.blob = hub.root / "blobs" / checksum(FILES[WEIGHTS])
    hub.partial = hub.blob.with_suffix(".incomplete")
    hub.env = {"HF_ENDPOINT": hub.url, "HF_HOME": tmp_path, "HF_HUB_CACHE": tmp_path / "hub", "no_proxy": "*"}
    hub.env |= {"HF_TOKEN": "", "HF_TOKEN_PATH": tmp_path / "token", "HF_HUB_OFFLINE": "0"}
    yield hub
    hub.close()


def pull(hub, name=NAME, **env):
    result = run("pull", name, env=hub.env | env)
    assert result.returncode == 0, result.stderr


def failure(hub, command="pull", name=NAME, preexec_fn=None, **env):
    flags = ["--port", "0"] if command == "serve" else []
    result = run(command, name, *flags, env=hub.env | env, preexec_fn=preexec_fn)
    assert result.returncode == 1, result.stderr
    return result.stderr.splitlines()[-1]


def served(hub, name=NAME, **env):
    with Daemon([name], env=hub.env | env) as daemon:
        reply = daemon.post("translate", text="The mouse sleeps.")
    assert reply["translation"] == "La souris dort."
    return reply["model"], reply["revision"]


def assert_whole(hub):
    commit = hub.refs["main"]
    assert (hub.root / "refs" / "main").read_text() == commit
    assert {path.name: path.read_bytes() for path in (hub.root / "snapshots" / commit).iterdir()} == FILES
    assert {path.name for path in (hub.root / "blobs").iterdir()} == set(map(checksum, FILES.values()))


def test_only_the_needed_files_come_and_then_no_call_is_made(hub):
    assert served(hub) == (NAME, hub.refs["main"])
    assert hub.fetched() == set(FILES)
    assert_whole(hub)
    hub.calls.clear()
    assert served(hub) == served(hub, f"{NAME}@{hub.refs['main']}") == (NAME, hub.refs["main"])
    assert hub.calls == []


def test_a_revision_is_kept_until_a_pull_has_finished(hub):
    old = hub.refs["main"]
    tagged = hub.publish(FILES, "refs/pr/1")
    assert served(hub, f"{NAME}@refs/pr/1") == (NAME, tagged)
    pull(hub)
    hub.publish({name: data for name, data in FILES.items() if name != WEIGHTS})
    assert "weights are missing" in failure(hub)
    assert served(hub) == (NAME, old)
    new = hub.publish(FILES)
    pull(hub)
    assert served(hub) == (NAME, new)


def test_a_renamed_repository_is_followed(hub):
    assert served(hub, "old-name") == ("old-name", hub.refs["main"])


def test_shards_come_and_a_missing_one_is_named(hub):
    tensors = list(load(TOY[WEIGHTS]).items())
    shards = {f"part-{i}.safetensors": dict(tensors[i::2]) for i in range(2)}
    index = {"weight_map": {name: file for file, shard in shards.items() for name in shard}}
    files = {name: data for name, data in FILES.items() if name != WEIGHTS}
    files[f"{WEIGHTS}.index.json"] = json.dumps(index).encode()
    hub.publish(files | {"part-0.safetensors": save(shards["part-0.safetensors"])})
    assert "part-1.safetensors is missing" in failure(hub)
    hub.publish(files | {file: save(shard) for file, shard in shards.items()})
    served(hub)


@pytest.mark.parametrize(
    ("model_type", "offered", "taken"),
    [
        ("t5", "spiece.model tokenizer.json", "spiece.model"),
        ("t5", "tokenizer.json", "tokenizer.json"),
        ("mbart", "sentencepiece.bpe.model tokenizer.json", "sentencepiece.bpe.model"),
        ("m2m_100", "sentencepiece.bpe.model vocab.json", "sentencepiece.bpe.model vocab.json"),
        ("bart", "tokenizer.json vocab.json merges.txt", "tokenizer.json"),
        ("bart", "vocab.json merges.txt", "vocab.json merges.txt"),
    ],
)
def test_one_form_of_the_tokenizer_comes(hub, model_type, offered, taken):
    files = {"config.json": json.dumps({"model_type": model_type}).encode(), "pytorch_model.bin": b"weights"}
    files["tokenizer_config.json"] = b'{"added_tokens_decoder": {}}'
    hub.publish(files | {name: name.encode() for name in offered.split()})
    pull(hub)
    assert hub.fetched() == {*files, *taken.split()}
    pull(hub, HF_HUB_OFFLINE="1")


def test_an_unsupported_model_is_refused_before_its_weights_come(hub):
    hub.publish(FILES | {"config.json": b'{"model_type": "llama"}'})
    assert '"llama"; the supported architectures are' in failure(hub)
    assert WEIGHTS not in hub.fetched()


@pytest.mark.parametrize("source", ["variable", "file"])
def test_the_token_goes_to_the_hub_alone(hub, source):
    if source == "file":
        hub.env["HF_TOKEN_PATH"].write_text("made-up\n")
    pull(hub, HF_TOKEN="made-up\r\n" if source == "variable" else "")
    assert {(call.server, call.authorization) for call in hub.calls} == {
        ("hub", "Bearer made-up"),
        ("files", None),
    }


def test_refusals_name_the_cause(hub):
    assert "no such folder, bundled model or hub model" in failure(hub, name="toys/absent")
    assert "no revision v9" in failure(hub, name=f"{NAME}@v9")
    hub.refusal = (403, "GatedRepo")
    assert "accept its terms" in failure(hub)
    hub.refusal = (503, "")
    assert "try again later" in failure(hub)
    assert not hub.root.exists()


@pytest.mark.parametrize("header", ["X_Repo_Commit", "ETag"])
def test_a_commit_or_checksum_that_is_not_hex_never_becomes_a_path(hub, header):
    hub.headers = {header: "../" * 12 + "evil"}
    assert "no valid commit and checksum" in failure(hub)
    assert not hub.root.exists()


def test_without_the_hub_a_cached_model_still_works(hub):
    assert "HF_HUB_OFFLINE" in failure(hub, HF_HUB_OFFLINE="True")
    assert hub.calls == []
    pull(hub)
    hub.refusal = (503, "")
    pull(hub)
    served(hub, HF_HUB_OFFLINE="1")


def test_a_transfer_that_keeps_being_cut_resumes(hub):
    hub.spoil = lambda data, start: data[start : start + 100_000]
    pull(hub)
    assert_whole(hub)
    assert [call.range for call in hub.calls if call.server == "files"][:3] == [
        None,
        "bytes=100000-",
        "bytes=200000-",
    ]


@pytest.mark.parametrize("resumes", [True, False])
def test_the_next_run_finishes_a_cut_download(hub, resumes):
    hub.spoil = lambda data, start: data[start:1000]
    assert f"cannot get {WEIGHTS}" in failure(hub)
    assert hub.partial.stat().st_size == 1000 and not hub.blob.exists()
    hub.spoil, hub.resumes = (lambda data, start: data[start:]), resumes
    hub.calls.clear()
    served(hub)
    assert [call.range for call in hub.calls if call.server == "files"] == ["bytes=1000-"]
    assert_whole(hub)


def test_a_corrupt_transfer_is_never_kept(hub):
    hub.spoil = lambda data, start: data[start:-1] + bytes([data[-1] ^ 1])
    assert "checksum" in failure(hub)
    assert not hub.blob.exists()
    hub.spoil = lambda data, start: data[start:]
    pull(hub)
    assert_whole(hub)


@pytest.mark.parametrize("length", [1000, len(FILES[WEIGHTS]), 2 * len(FILES[WEIGHTS])])
def test_a_corrupt_leftover_is_replaced(hub, length):
    hub.partial.parent.mkdir(parents=True)
    hub.partial.write_bytes(bytes(length))
    pull(hub)
    assert_whole(hub)


def test_a_full_disk_is_named_and_the_next_run_resumes(hub):
    def limit_files():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (LARGE, LARGE))

    assert f"cannot write {WEIGHTS} to the cache" in failure(hub, preexec_fn=limit_files)
    pull(hub)
    assert hub.calls[-1].range == f"bytes={LARGE}-"
    assert_whole(hub)


@pytest.mark.parametrize("file", [WEIGHTS, "config.json", "generation_config.json", "source.spm"])
@pytest.mark.parametrize("damage", ["cut", "removed"])
def test_a_start_mends_a_damaged_cache(hub, file, damage):
    pull(hub)
    blob = hub.root / "blobs" / checksum(FILES[file])
    if damage == "cut":
        blob.write_bytes(FILES[file][:50])
        assert f"the cached {file} is damaged" in failure(hub, "serve", HF_HUB_OFFLINE="1")
    else:
        blob.unlink()
        assert f"{file} is not in the cache" in failure(hub, "serve", HF_HUB_OFFLINE="1")
    hub.calls.clear()
    served(hub)
    assert hub.fetched() == {file}
    assert_whole(hub)


def test_a_pull_finds_one_flipped_bit(hub):
    pull(hub)
    hub.blob.write_bytes(FILES[WEIGHTS][:-1] + bytes([FILES[WEIGHTS][-1] ^ 1]))
    pull(hub)
    assert_whole(hub)


def test_processes_that_pull_at_once_download_once(hub):
    hub.spoil = lambda data, start: time.sleep(0.3) or data[start:]
    with ThreadPoolExecutor() as pool:
        list(pool.map(pull, [hub] * 3))
    assert sum(call.server == "files" for call in hub.calls) == 1
    assert_whole(hub)


@pytest.mark.parametrize("hindrance", ["stall", "lock"])
def test_sigterm_ends_a_start_that_waits_for_its_download(hub, hindrance):
    released = threading.Event()
    hub.spoil = lambda data, start: released.wait(PATIENCE) and data[start:]
    path = hub.root.parent / ".locks" / hub.root.name / f"{hub.blob.name}.lock"
    path.parent.mkdir(parents=True)
    with path.open("w") as lock:
        if hindrance == "lock":
            fcntl.flock(lock, fcntl.LOCK_EX)
        with Daemon([NAME], env=hub.env | {"HF_HUB_DOWNLOAD_TIMEOUT": 2 * PATIENCE}, wait=False) as daemon:
            awaited = "files" if hindrance == "stall" else "hub"
            while not any((call.server, call.file) == (awaited, WEIGHTS) for call in hub.calls):
                assert daemon.process.poll() is None
                time.sleep(0.02)
    released.set()
    assert not hub.blob.exists()
    pull(hub)
    assert_whole(hub)


def huggingface_hub(hub, offline):
    """Has the official client fetch every needed file, and gives the folder that it reports."""
    pytest.importorskip("huggingface_hub")
    script = (
        "import sys, huggingface_hub as h; [print(h.hf_hub_download(sys.argv[1], f)) for f in sys.argv[2:]]"
    )
    env = environment(hub.env | {"HF_HUB_OFFLINE": int(offline), "HF_HUB_DISABLE_TELEMETRY": 1})
    paths = subprocess.check_output(
        [sys.executable, "-c", script, NAME, *FILES], env=env, text=True, timeout=PATIENCE
    )
    return {path.rpartition("/")[0] for path in paths.splitlines()}


def test_huggingface_hub_reads_our_cache(hub):
    pull(hub)
    hub.calls.clear()
    assert huggingface_hub(hub, offline=True) == {str(hub.root / "snapshots" / hub.refs["main"])}
    huggingface_hub(hub, offline=False)
    assert hub.fetched() == set()


def test_we_read_the_cache_of_huggingface_hub(hub):
    huggingface_hub(hub, offline=False)
    hub.calls.clear()
    assert served(hub) == (NAME, hub.refs["main"])
    assert hub.calls == []
