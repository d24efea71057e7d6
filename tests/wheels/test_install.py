import json
import os
import shutil
import subprocess
import sys
import tomllib
import zipfile

import pytest

from orchestrator.errors import PrerequisiteError
from orchestrator.wheels.channels import channels
from orchestrator.wheels.package_sources import Source
from orchestrator.wheels.venv import Venv
from tests.servers import serving_folder
from tests.tools import require
from tests.wheels.stand_ins import publish, write_package

PYTHON = "{}.{}".format(*sys.version_info)
ANY = "py3-none-any.whl"
TAG = "cp{0}{1}-cp{0}{1}-linux_x86_64.whl".format(*sys.version_info)
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="the channel is for Linux")


@pytest.fixture
def pypi(site, demo):
    """Stands in for PyPI, with its placeholder `rocm` and newer builds of everything."""
    index = site.root / "pypi"
    for name in ("rocm-99.0", "torch-2.15.0", "torchvision-0.30.0", "torchaudio-2.15.0"):
        publish(index, f"{name}-{ANY}")
    publish(index, f"triton-3.9.0-{ANY}", files={"triton/__init__.py": b"cuda = True"})
    publish(index, f"triton_rocm-3.0.0rc1-{ANY}")
    publish(index, f"torchsde-1.0-{ANY}", ["torch"])
    publish(index, f"greedy-1.0-{ANY}", ["torch>=2.12"])
    (index / "setuptools").mkdir()
    shutil.copy(next(demo.cache.glob("tools/*/seeds/setuptools*")), index / "setuptools")
    for name in [name for name in site.env if name.startswith(("PIP_", "UV_"))]:
        del site.env[name]
    with serving_folder(index) as url:
        # The machine's own pip settings may name more indexes.
        site.env |= {"PIP_INDEX_URL": url, "UV_DEFAULT_INDEX": url, "PIP_NO_CACHE_DIR": "1"}
        site.env |= {"PIP_EXTRA_INDEX_URL": url, "UV_CACHE_DIR": str(site.root / "uv")}
        yield url


@pytest.fixture
def gpu_code(demo):
    """A library with code for gfx1030, gfx1032 and gfx1103."""
    with zipfile.ZipFile(next(demo.wheelhouse.glob("torch-*"))) as wheel:
        return wheel.read(next(name for name in wheel.namelist() if "torch_hip" in name))


def run(site, *argv, cwd=None):
    return subprocess.run(argv, cwd=cwd or site.root, env=site.env, capture_output=True, text=True)


def ours(venv):
    return {
        name: each for name, each in venv.describe()[1].items() if "torch" in name or "rocm" in name
    }


def test_the_demos_wheels_outlast_an_upgrade(site, demo, pypi):
    venv, copy = Venv(site.root / "my venv"), site.root / "copy"
    shutil.copytree(demo.wheelhouse, copy)
    installed = site.rock("install", copy, "--venv", venv.root, "--json").json
    shutil.rmtree(copy)
    assert ours(venv) == installed["packages"]
    assert "rocmsdk" in installed["packages"]["torch"]
    assert len(installed["launch_scripts"]) == 9

    (site.root / "requirements.txt").write_text("torch\ntorchvision\ntorchaudio\ntorchsde\nrocm")
    for options in (["-U"], ["--force-reinstall"]):
        upgrade = run(site, *venv.pip("install", *options, "-r", "requirements.txt"))
        assert upgrade.returncode == 0, upgrade.stderr
    for clashing in ["greedy", "triton"] if sys.platform == "linux" else ["greedy"]:
        assert run(site, *venv.pip("install", clashing)).returncode == 1
    assert ours(venv) == {**installed["packages"], "torchsde": "1.0"}
    assert run(site, venv.python, "-c", "import torch; torch.rehearse(1)").returncode == 0
    report = site.rock("verify", "--gpu", "--venv", venv.root, "--json", code=None).json
    assert report["gpu"]["status"] == "not-run"


def test_a_rebuilt_wheel_of_the_same_version_replaces_the_old(site, pypi):
    venv = Venv(site.root / "venv")
    for build in ("first", "second"):
        folder = site.root / build
        write_package(
            folder, f"torch-2.9.1+r-{ANY}", files={"torch.py": f"print('{build}')".encode()}
        )
        write_package(folder, f"rocm_sdk_libraries_{build}-7.1-{ANY}")
        site.rock("install", folder, "--venv", venv.root)
        assert run(site, venv.python, "-c", "import torch").stdout.strip() == build
    assert ours(venv) == {"torch": "2.9.1+r", "rocm-sdk-libraries-second": "7.1"}
    assert run(site, *venv.pip("install", "torchaudio")).returncode == 1


def test_what_does_not_fit_is_refused_before_anything_is_made(site, demo):
    venv = site.root / "venv"
    write_package(
        site.root / "mac", "torch-2.9.1-py3-none-win32.whl" if os.name != "nt" else f"torch-1-{TAG}"
    )
    assert "is not for Python" in site.rock("install", "mac", "--venv", venv, code=3).err
    write_package(site.root / "old", "torch-2.9.1-cp38-cp38-any.whl")
    refused = site.rock("install", "old", "--venv", venv, "--python", PYTHON, code=3)
    assert "for Python 3.8" in refused.err
    assert (
        "Did you mean multi-arch" in site.rock("install", "multiarch", "--venv", venv, code=2).err
    )
    assert "not a virtual" in site.rock("install", demo.workspace, "--venv", "old", code=2).err
    shutil.copytree(demo.wheelhouse, site.root / "copy")
    manifest = site.root / "copy/manifest.json"
    manifest.write_text(json.dumps({**json.loads(manifest.read_text()), "verified": False}))
    site.rock("install", "copy", "--venv", venv, code=8)
    assert not venv.exists()


def test_a_shared_wheelhouse_is_an_index_with_hashes(site, demo, pypi):
    shutil.copytree(demo.wheelhouse, site.root / "shared")
    server = site.start("index", "shared", "--serve", "--port", "0", stderr=subprocess.DEVNULL)
    url = server.stdout.readline().split()[1]
    venv = Venv(site.root / "venv")
    site.rock("install", url, "--venv", venv.root)
    assert "rocmsdk" in ours(venv)["torchvision"]
    download = venv.pip(
        "download", "--isolated", "--no-deps", "-i", url, "-d", "got", "rocm-sdk-core"
    )
    assert run(site, *download).returncode == 0
    shutil.rmtree(site.root / "got")
    shutil.rmtree(site.cache / "wheels")
    with next((site.root / "shared").glob("rocm_sdk_core*")).open("ab") as wheel:
        wheel.write(b"x")
    assert "HASHES" in run(site, *download).stderr
    assert "hash" in site.rock("install", url, "--venv", venv.root, code=4).err
    server.kill()
    server.communicate()


@linux_only
@pytest.mark.parametrize("channel", ["multi-arch", "per-family", "pytorch-rocm7.1"])
def test_an_index_channel(site, pypi, gpu_code, channel):
    index, code = site.root / "channel", {"kernels/libkernels.so": gpu_code}
    gpus = ["--gpu", "780M"]
    if channel == "multi-arch":
        gpus += ["--gpu", "RX 6800"]
        devices = [f'amd-torch-device-gfx{n}; extra == "device-gfx{n}"' for n in (1030, 1103, 1201)]
        publish(index, f"torch-2.11.0+rocm7.13.0-{TAG}", devices)
        for number in (1030, 1103, 1201):
            sdk = f"rocm-sdk-device-gfx{number}"
            publish(index, f"amd_torch_device_gfx{number}-2.11.0+rocm7.13.0-{TAG}", [sdk])
            kernels = {f"{sdk}/libkernels.so": gpu_code}
            publish(
                index, f"{sdk.replace('-', '_')}-7.13.0-py3-none-linux_x86_64.whl", files=kernels
            )
        expected = {
            f"{kind}-device-gfx{n}" for kind in ("amd-torch", "rocm-sdk") for n in (1030, 1103)
        }
    elif channel == "per-family":
        index /= "gfx110X-all"
        publish(index, f"torch-2.9.1+rocm7.10.0a20251104-{TAG}", ["rocm==7.10.0a20251104"], code)
        publish(index, "rocm-7.10.0a20251104.tar.gz")
        shutil.copytree(site.root / "pypi/setuptools", index / "setuptools")
        expected = {"rocm"}
    else:
        publish(index, f"torch-2.10.0+rocm7.1-{TAG}", ["triton-rocm==3.6.0"], code)
        publish(index, f"triton_rocm-3.6.0-{TAG}")
        expected = {"triton-rocm"}
    for name in ("torchvision-0.25.0", "torchaudio-2.10.0"):
        publish(index, f"{name}+rocm7.1-{TAG}", ["torch"])
    with serving_folder(site.root / "channel") as url:
        site.env["ROCK_MIRRORS"] = f"{channels()[channel].index.partition('{')[0]}={url}/"
        options = ("--venv", "venv", "--python", PYTHON, "--json")
        packages = site.rock("install", channel, *gpus, *options).json["packages"]
        if channel != "per-family":
            site.rock("install", channel, "--gpu", "RX 7600", *options, code=8)
    assert packages.keys() == {"torch", "torchvision", "torchaudio", *expected}
    assert "rocm" in packages["torch"]


@pytest.mark.parametrize("name", ["amd-linux-7.2", "amd-windows-7.2", "amd-windows-7.2.1"])
def test_a_release_channel_is_fetched_by_its_real_file_names(site, name):
    from orchestrator.system.settings import load_settings
    from orchestrator.wheels.package_set import check_package_set
    from orchestrator.wheels.package_sources import gather

    source = Source(channel=channels()[name])
    (host,) = source.channel.hosts
    for file in source.file_names("3.12"):
        write_package(site.root / "release", file)
    with serving_folder(site.root / "release") as url:
        settings = load_settings(mirrors=f"{source.channel.base}={url}/")
        files = gather(source, None, "3.12", [], settings, None, print)
    names = {each.name for each in check_package_set(files, python="3.12", host=host)}
    assert {"torch", "torchaudio", "torchvision", "triton" if host == "linux" else "rocm"} <= names
    for python, system in (("3.11", host), ("3.12", "windows" if host == "linux" else "linux")):
        with pytest.raises(PrerequisiteError):
            source.require_fit(python, system, "")


def test_a_uv_project_keeps_the_wheels(site, pypi):
    uv, project = require("uv"), site.root / "project"
    write_package(site.root / "built", f"torch-2.10.0+rocm7.1-{ANY}", ["triton-rocm==3.6.0"])
    write_package(site.root / "built", f"triton_rocm-3.6.0-{ANY}")
    project.mkdir()
    file = project / "pyproject.toml"
    file.write_text(
        f'[project]\nname = "mine"  # my comment\nversion = "1"\nrequires-python = ">={PYTHON}"\n'
        'dependencies = ["torch>=2", "torchsde"]\n'
    )
    assert run(site, uv, "sync", "--python", sys.executable, cwd=project).returncode == 0
    venv = Venv(project / ".venv")
    assert ours(venv)["torch"] == "2.15.0"
    site.rock("install", "built", "--venv", venv.root)
    once = file.read_text()
    site.rock("install", "built", "--venv", venv.root)
    assert file.read_text() == once
    assert "# my comment" in once
    assert tomllib.loads(once)["tool"]["uv"]["sources"]["triton-rocm"] == {"index": "rock"}
    shutil.rmtree(venv.root)
    for command in (
        ["sync", "--upgrade", "--python", sys.executable],
        ["pip", "install", "-U", "torch"],
    ):
        ran = run(site, uv, *command, cwd=project)
        assert ran.returncode == 0, ran.stderr
    for clashing in ("greedy", "torchaudio"):
        assert run(site, uv, "add", clashing, cwd=project).returncode != 0
    assert ours(venv) == {"torch": "2.10.0+rocm7.1", "triton-rocm": "3.6.0", "torchsde": "1.0"}
