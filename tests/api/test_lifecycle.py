"""Starting, failing to start, and stopping."""

import contextlib
import json
import re
import shutil
import signal
import socket
import subprocess

import httpx
import pytest
import wire
from daemon import BINARY, PATIENCE, TOY_MARIAN, TOY_T5, Daemon, environment, parse_events, run

SLOW = {
    "text": "The cow sleeps. " * 20,
    "min_tokens": 100,
    "max_tokens": 100,
    "guards": False,
    "matrix": False,
}


@pytest.fixture
def hub(tmp_path):
    """A bound socket that refuses connections, or takes them and says nothing once it listens."""
    with socket.socket() as listener:
        listener.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        yield (
            listener,
            {"HF_ENDPOINT": url, "HF_HUB_CACHE": tmp_path / "hub", "HF_HUB_OFFLINE": 0, "no_proxy": "*"},
        )


def terminate(daemon):
    daemon.process.send_signal(signal.SIGTERM)
    wire.eventually(lambda: "draining" in daemon.log)


def others_accepted(daemon):
    metrics = daemon.metrics()
    finished = metrics.get('searchlight_requests_total{route="/v1/translate",status="200"}', 0)
    return finished + metrics["searchlight_requests_in_flight"] - 1


def one_line_failure(*arguments, **options):
    ended = run(*arguments, **options)
    assert ended.returncode in (1, 2)
    [line] = ended.stderr.splitlines()
    return line


def test_version_and_unknown_commands():
    assert re.fullmatch(r"searchlight \d+\.\d+\.\d+\n", run("--version").stdout)
    assert "serv is not a command" in one_line_failure("serv")
    assert run().returncode == 2


def test_a_port_in_use_stops_the_start(toy_marian):
    line = one_line_failure("serve", TOY_MARIAN, "--port", toy_marian.port)
    assert f"port {toy_marian.port}: Address already in use" in line


def test_a_bad_model_stops_the_start(tmp_path):
    assert "missing" in one_line_failure("serve", tmp_path / "missing", "--port", 0)
    weights = shutil.copytree(TOY_T5, tmp_path / "cut") / "model.safetensors"
    weights.write_bytes(weights.read_bytes()[:-100])
    assert "model.safetensors" in one_line_failure("serve", TOY_MARIAN, weights.parent, "--port", 0)
    assert "toy-t5" in one_line_failure("serve", TOY_T5, "--port", 0, "--total-memory", "10kB")


def test_pull_prints_folders_or_the_cause(hub):
    assert run("pull", TOY_T5).stdout == f"{TOY_T5}\n"
    assert "some/model" in one_line_failure("pull", "some/model", env=hub[1])
    assert "name a model" in one_line_failure("pull")


def test_a_tried_model_comes_first_or_is_skipped(hub, tmp_path):
    for name in ("lstm-en-fr", "lstm-en-fr-fixed"):
        shutil.copytree(TOY_MARIAN, tmp_path / name)

    def served(models, tried):
        with Daemon(models, "--try-model", tried, "--data-dir", tmp_path, env=hub[1]) as daemon:
            ids = [model["id"] for model in daemon.client.get("/v1/models").json()["models"]]
        return ids, daemon.log.count(" skipped ")

    assert served([], TOY_T5) == (["toy-t5", "lstm-en-fr", "lstm-en-fr-fixed"], 0)
    assert served([], "some/model") == (["lstm-en-fr", "lstm-en-fr-fixed"], 1)
    assert served([TOY_MARIAN], TOY_T5) == (["toy-marian"], 0)


def test_missing_bundled_models_are_named_and_not_sought_on_the_hub(tmp_path):
    ended = run("serve", "--port", 0, "--data-dir", tmp_path, env={"HF_HUB_OFFLINE": 1})
    assert (ended.returncode, len(ended.stderr.splitlines())) == (1, 1)
    assert f"lstm-en-fr is not in {tmp_path};" in ended.stderr


@pytest.mark.parametrize("name", ["num_beams", "do-sampel"])
def test_ignoring_a_setting_that_is_honoured_or_unknown_is_refused(name):
    ended = run("serve", TOY_MARIAN, "--port", 0, "--ignore-setting", name)
    assert ended.returncode != 0
    assert f'--ignore-setting cannot be "{name}"' in ended.stderr


def test_a_setting_that_is_not_honoured_is_refused_until_it_is_named(toy_marian, tmp_path):
    folder = shutil.copytree(TOY_MARIAN, tmp_path / "toy-marian")
    file = folder / "generation_config.json"
    file.write_text(file.read_text().replace("{", '{"do_sample": true, "num_beam_groups": 2,', 1))
    refused = run("serve", folder, "--port", 0, "--ignore-setting", "max_time")
    assert refused.returncode != 0
    assert "--ignore-setting num_beam_groups" in refused.stderr
    with Daemon([folder], "--ignore-setting", "do_sample", "--ignore-setting", "num_beam_groups") as daemon:
        assert daemon.post("translate", text="the red car.") == toy_marian.post(
            "translate", text="the red car."
        )


def test_a_folder_goes_by_its_own_name_unless_another_shares_it(tmp_path):
    twins = [shutil.copytree(TOY_MARIAN, tmp_path / parent / "best") for parent in "ab"]
    with Daemon([TOY_T5 / ".." / "toy-t5", f"{TOY_MARIAN}/.", *twins]) as daemon:
        models = daemon.client.get("/v1/models").json()["models"]
        assert [model["id"] for model in models] == ["toy-t5", "toy-marian", *map(str, twins)]
        pinned = f"toy-marian@{models[1]['revision']}"
        names = dict.fromkeys([" Toy-Marian\n", f"{TOY_MARIAN}/.", pinned], "toy-marian")
        for name, meant in (names | {f"{twins[1]}/": str(twins[1])}).items():
            assert daemon.post("tokenize", text="a", model=name)["model"] == meant
        assert "fits several" in daemon.refusal(404, "tokenize", text="a", model="best")
        assert "not loaded" in daemon.refusal(404, "tokenize", text="a", model="toy-marian@other")


def test_a_model_that_takes_any_language_yields_to_one_that_names_the_direction(tmp_path):
    pairs = {"unnamed": (None, None), "group": ("ROMANCE", "en"), "german": ("de", "en")}
    for name, (source, target) in pairs.items():
        file = shutil.copytree(TOY_MARIAN, tmp_path / name) / "tokenizer_config.json"
        settings = json.loads(file.read_text()) | {"source_lang": source, "target_lang": target}
        file.write_text(json.dumps(settings))
    text = "El coche rojo está aparcado fuera de la casa."
    with Daemon([tmp_path / name for name in pairs]) as daemon:
        for source, target, meant in [
            ("de", "en", "german"),
            ("de", None, "german"),
            (None, "en", "group"),
            ("es", "en", "group"),
            ("ja", "ko", "unnamed"),
            (None, None, "unnamed"),
        ]:
            assert (
                daemon.post("tokenize", text=text, source_lang=source, target_lang=target)["model"] == meant
            )


def test_while_loading_it_is_alive_not_ready_and_can_be_stopped(hub):
    listener, env = hub
    listener.listen()
    with Daemon(["some/model"], env=env, wait=False) as daemon:
        assert daemon.client.get("/health").status_code == 200
        assert daemon.client.get("/ready").status_code == 503
        assert "loading" in daemon.refusal(503, "translate", text="Hello.")
        assert daemon.metrics()["searchlight_ready"] == 0
        assert "503" in one_line_failure("health", "--port", daemon.port)


def test_health_command(toy_marian, hub):
    assert run("health", env={"SEARCHLIGHT_PORT": toy_marian.port}).returncode == 0
    assert "no answer" in one_line_failure("health", "--port", hub[0].getsockname()[1])


def test_sigterm_finishes_what_was_accepted_and_refuses_the_rest():
    body = b'{"text": "Hello."}'
    with Daemon([TOY_MARIAN]) as daemon, contextlib.ExitStack() as stack:
        whole = stack.enter_context(wire.send(daemon, "translate", **SLOW))
        stream = stack.enter_context(wire.send(daemon, "translate", **SLOW, stream=True))
        upload, stuck, _idle = (stack.enter_context(wire.connect(daemon)) for _ in range(3))
        for connection in (upload, stuck):
            connection.sendall(wire.head("translate", f"Content-Length: {len(body)}") + body[:5])
        wire.eventually(lambda: others_accepted(daemon) == 4)
        terminate(daemon)

        upload.sendall(body[5:])
        assert daemon.client.get("/ready").status_code == 503
        refused = daemon.client.post("/v1/translate", content=body)
        assert (refused.status_code, refused.headers["connection"]) == (503, "close")
        assert json.load(wire.reply(upload))["translation"] == "Bonjour."
        assert len(json.load(wire.reply(whole))["sentences"]) == 20
        events = parse_events(wire.reply(stream).read().decode())
        assert [name for name, _ in events] == ["sentence"] * 20 + ["done"]
        assert wire.reply(stuck).status == 503
        assert daemon.process.wait(PATIENCE) == 0


def test_a_drain_delay_goes_on_serving_and_a_second_signal_ends_everything():
    with Daemon([TOY_MARIAN], "--drain-delay", 3600) as daemon:
        terminate(daemon)
        assert daemon.client.get("/ready").status_code == 503
        assert daemon.post("translate", text="Hello.")["translation"] == "Bonjour."
        endless = wire.send(daemon, "translate", **SLOW | {"text": SLOW["text"] * 200, "beam_size": 16})
        wire.eventually(lambda: daemon.metrics()["searchlight_jobs_running"] == 1)
        daemon.process.send_signal(signal.SIGINT)
        assert wire.rest(endless) == b""
        assert daemon.process.wait(PATIENCE) == 0


def test_a_log_that_nobody_reads_holds_up_nothing():
    command = [BINARY, "serve", TOY_MARIAN, "--port", "0", "--threads", "1"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "pipesize": 4096}
    with subprocess.Popen(command, env=environment(), text=True, **pipes) as process:
        try:
            with httpx.Client(
                base_url=process.stdout.readline().split()[-1], trust_env=False, timeout=PATIENCE
            ) as client:
                assert {client.get("/health").status_code for _ in range(200)} == {200}
        finally:
            process.terminate()
        assert process.wait(PATIENCE) == 0
