"""The Kubernetes and Compose files, as far as they can be checked without a cluster or an engine."""

import re

import kubernetes_validate
import pytest
import yaml
from daemon import ROOT, TOY_MARIAN, Daemon, run

DOCKER = ROOT / "docker"
OBJECTS = [
    item for path in sorted(DOCKER.glob("kubernetes/*.yaml")) for item in yaml.safe_load_all(path.read_text())
]


@pytest.mark.parametrize("item", OBJECTS, ids=lambda item: item["kind"])
def test_kubernetes_schemas(item):
    kubernetes_validate.validate(item, "1.32", strict=True)
    with pytest.raises(kubernetes_validate.ValidationError):
        kubernetes_validate.validate(item | {"spec": item["spec"] | {"misspelt": 1}}, "1.32", strict=True)


def test_the_daemon_takes_the_pods_settings_and_answers_its_probes():
    [pod] = [item["spec"]["template"]["spec"] for item in OBJECTS if item["kind"] == "Deployment"]
    [container] = pod["containers"]
    env = {variable["name"]: variable.get("value", "secret") for variable in container["env"]}
    with Daemon([TOY_MARIAN], "--drain-delay", 0, env=env) as daemon:
        for probe in ("livenessProbe", "readinessProbe"):
            reply = daemon.client.get(container[probe]["httpGet"]["path"], headers={"Host": "192.0.2.7:8080"})
            assert reply.status_code == 200
        assert "key" in daemon.refusal(401, "translate", text="Hello.")


def test_every_variable_is_a_setting():
    texts = [path.read_text() for path in [*DOCKER.rglob("*"), *ROOT.glob("packaging/*")] if path.is_file()]
    names = set(re.findall(r"SEARCHLIGHT_(\w+)", " ".join(texts))) - {"TESTS"}
    flags = {f"--{name.lower().replace('_', '-')}" for name in names}
    assert "--drain-delay" in flags
    assert flags <= set(re.findall(r"--[a-z-]+", run("--help").stdout))


def test_compose_serves_what_the_script_does_on_loopback():
    service = yaml.safe_load((DOCKER / "compose.yaml").read_text())["services"]["searchlight"]
    assert f"-{service['environment']['SEARCHLIGHT_TRY_MODEL']}}}" in (ROOT / "scripts/serve").read_text()
    assert service["ports"] == ["127.0.0.1:8080:8080"]
