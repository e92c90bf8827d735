"""The compose file's own commands, run as local processes from a wheel installed as the Dockerfile does it."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.deliveries import merged_advice
from tests.support.harness import Deployment, environment
from tests.support.servers import Postgres, is_listening, wait_until

ROOT = Path(__file__).parents[2]


@pytest.fixture(scope="module")
def services():
    compose = [shutil.which("docker-compose")] if shutil.which("docker-compose") else ["docker", "compose"]
    if not shutil.which(compose[0]) or subprocess.run([*compose, "version"], capture_output=True).returncode:
        pytest.skip("Docker Compose is not installed")
    config = subprocess.check_output([*compose, "config", "--format", "json"], cwd=ROOT, env=environment())
    return json.loads(config.replace(b"$$", b"$"))["services"]


def test_only_the_web_port_is_published_and_migrations_come_first(services):
    published = {
        name: [port["host_ip"] for port in each["ports"]]
        for name, each in services.items()
        if "ports" in each
    }
    assert published == {"web": ["127.0.0.1"]}
    for name in ("web", "worker", "beat"):
        assert services[name]["depends_on"]["migrate"]["condition"] == "service_completed_successfully"
    assert "container_name" not in services["worker"]  # which would stop --scale


def install_as_the_dockerfile_does(folder):
    source, prefix = folder / "src", folder / "opt"
    source.mkdir()
    for name in (line[1:] for line in (ROOT / ".dockerignore").read_text().split() if line.startswith("!")):
        (shutil.copytree if (ROOT / name).is_dir() else shutil.copy)(ROOT / name, source / name)
    build_stage = (ROOT / "Dockerfile").read_text().split("\nFROM ")[0]
    for line in (line[4:] for line in build_stage.splitlines() if line.startswith("RUN ")):
        command = line.replace("/opt/okl", str(prefix)).replace("python -m", f"{sys.executable} -m")
        subprocess.run(["sh", "-ec", command], cwd=source, check=True, stdout=subprocess.DEVNULL)
    return source, prefix / "bin"


def test_the_services_run_the_loop_from_a_wheel_and_the_demo_runs_from_a_git_url(services, tmp_path, redis):
    source, programs = install_as_the_dockerfile_does(tmp_path)
    postgres, okl = Postgres(), Deployment(tmp_path / "run")
    (secret := tmp_path / "database-secret").mkdir()
    stand_ins = {
        "/database-secret": secret,
        "postgres:5432": f"127.0.0.1:{postgres.port}",
        "redis:6379": f"127.0.0.1:{redis.port}",
        "8700": okl.port,
        "0.0.0.0": "127.0.0.1",
    }

    def start(name, command=None):
        text = json.dumps([command or services[name]["command"], services[name].get("environment") or {}])
        for theirs, ours in stand_ins.items():
            text = text.replace(theirs, str(ours))
        arguments, settings = json.loads(text)
        env = (
            okl.env
            | settings
            | {"TMPDIR": str(okl.folder)}
            | {"PATH": f"{programs}{os.pathsep}{os.environ['PATH']}"}
        )
        return subprocess.Popen(arguments, env=env, cwd=okl.folder)

    def is_healthy(name):
        return start(name, services[name]["healthcheck"]["test"][1:]).wait() == 0

    assert start("secrets").wait() == 0
    password = (secret / "password").read_text()
    assert start("secrets").wait() == 0 and (secret / "password").read_text() == password
    postgres.start()
    try:
        postgres.require_password("okl", password.strip())
        assert start("migrate").wait() == 0
        assert not is_healthy("worker")
        okl.processes = {name: start(name) for name in ("web", "worker", "beat")}
        wait_until(lambda: is_listening(okl.port) and all(map(is_healthy, okl.processes)), "health")
        okl.send(*merged_advice(1))
        assert okl.post("/brief", {"repo": "acme/shop", "task": "call os.system"})["lessons"]
    finally:
        okl.__exit__()
        postgres.remove()

    git = "git init -q && git add . && git -c user.name=Test -c user.email=test@example.com commit -qm okl"
    subprocess.run(git, shell=True, cwd=source, check=True)
    subprocess.run(
        [programs / "pip", "install", "-q", "--no-deps", "--force-reinstall", f"git+{source.as_uri()}"],
        check=True,
    )
    assert "gate: blocked" in subprocess.check_output([programs / "okl", "demo"], cwd=okl.folder, text=True)
