"""Each way of installing, by the commands and CMake lines of the manual, then the main job outside the checkout."""

import csv
import json
import os
import re
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
PAGE = (ROOT / "docs/install.md").read_text()
URL = ROOT.as_uri()
NO_INDEX = ("--no-build-isolation", "--no-index", "--no-deps")
HALF_LIFE = pytest.approx(34.7, rel=0.4)  # of a rate of 0.02


def run(*command, cwd):
    done = subprocess.run(list(map(str, command)), cwd=cwd, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout[-4000:] + done.stderr[-4000:]
    return done.stdout


def last_commit():
    return run("git", "rev-parse", "HEAD", cwd=ROOT).strip()


def check_command(tickfit, folder):
    run(tickfit, "simulate", "ou", "--kappa", 0.02, "--bad-prints", 0.02, "-o", "ticks.csv", cwd=folder)
    run(tickfit, "replay", "ticks.csv", "-o", "estimates.csv", cwd=folder)
    *_, last = csv.DictReader((folder / "estimates.csv").read_text().splitlines())
    assert float(last["ou_half_life"]) == HALF_LIFE


def cmake_lines(word):
    (lines,) = [block for block in re.findall(r"```cmake\n(.*?)```", PAGE, re.S) if word in block]
    return lines


def configure_consumer(folder, lines, *options):
    """Returns the command that compiles each file."""
    shutil.copy(ROOT / "examples/one_estimator.cpp", folder)
    start = "cmake_minimum_required(VERSION 3.25)\nproject(yours CXX)\nadd_executable(your_program one_estimator.cpp)\n"
    (folder / "CMakeLists.txt").write_text(start + lines)
    run("cmake", "-G", "Ninja", "-B", "build", "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON", *options, cwd=folder)
    return {each["file"]: each["command"] for each in json.loads((folder / "build/compile_commands.json").read_text())}


def check_consumer(folder):
    run("cmake", "--build", "build", "--parallel", os.cpu_count(), cwd=folder)
    assert float(re.search(r"half-life (\S+)", run("build/your_program", cwd=folder))[1]) == HALF_LIFE


def check_library_alone(folder, commands):
    cache = (folder / "build/CMakeCache.txt").read_text()
    assert not re.search("zmq|simdjson|CPACK_BINARY", cache)
    assert not [path for path in commands if re.search("/(adapters|daemon|tests)/", path)]
    assert not [command for command in commands.values() if re.search(" -march| -W(?!invalid-pch)", command)]
    assert "fp-contract" not in commands[str(folder / "one_estimator.cpp")]


def test_an_installed_prefix_serves_the_command_and_find_package(tmp_path):
    prefix = tmp_path / "prefix"
    run("cmake", "--install", os.environ["TICKFIT_BUILD"], "--prefix", prefix, cwd=tmp_path)
    check_command(prefix / "bin/tickfit", tmp_path)
    commands = configure_consumer(tmp_path, cmake_lines("find_package"), f"-DCMAKE_PREFIX_PATH={prefix}")
    assert not re.search(f" -march| -W|eigen|{ROOT}/lib", *commands.values())
    check_consumer(tmp_path)


def test_add_subdirectory_gives_the_library_alone(tmp_path):
    (tmp_path / "tickfit").symlink_to(ROOT)
    check_library_alone(tmp_path, configure_consumer(tmp_path, cmake_lines("add_subdirectory")))


@pytest.mark.slow
def test_fetch_content_from_a_git_url(tmp_path):
    lines = cmake_lines("FetchContent").replace("URL", URL).replace("COMMIT", last_commit())
    check_library_alone(tmp_path, configure_consumer(tmp_path, lines))
    check_consumer(tmp_path)


@pytest.mark.slow
def test_debian_package(tmp_path):
    run("scripts/package", cwd=ROOT)
    package = max((ROOT / "build/portable").glob("tickfit_*.deb"), key=os.path.getmtime)
    run("apt-get", "install", "--simulate", package, cwd=tmp_path)
    depends = run("dpkg-deb", "--field", package, "Depends", cwd=tmp_path)
    assert "libzmq5" in depends
    assert "libcurl4" in depends
    run("dpkg-deb", "--control", package, "control", cwd=tmp_path)
    assert {each.name for each in (tmp_path / "control").iterdir()} == {"control", "conffiles", "md5sums"}

    root = tmp_path / "root"
    (root / "var/lib/dpkg").mkdir(parents=True)
    dpkg = ("dpkg", f"--root={root}", f"--log={tmp_path}/log", "--force-not-root", "--force-depends")
    run(*dpkg, "--install", package, cwd=tmp_path)
    check_command(root / "usr/bin/tickfit", tmp_path)
    configure_consumer(tmp_path, cmake_lines("find_package"), f"-DCMAKE_PREFIX_PATH={root}/usr")
    check_consumer(tmp_path)
    assert (root / "lib/systemd/system/tickfit.service").exists()
    run(*dpkg, "--remove", "tickfit", cwd=tmp_path)
    assert [path.name for path in (root / "etc").rglob("*.*")] == ["tickfit.toml"]
    assert not (root / "usr/bin/tickfit").exists()


def check_pip_install(requirement, folder):
    run(sys.executable, "-m", "venv", "--system-site-packages", "venv", cwd=folder)
    run("venv/bin/python", "-m", "pip", "install", *NO_INDEX, requirement, cwd=folder)
    job = """
import numpy, pandas, tickfit
steps = numpy.random.default_rng(1).standard_normal(10_000)
prices = pandas.Series(steps, pandas.date_range("2026-01-01", periods=len(steps), freq="s")).ewm(halflife=34.7).mean()
print(tickfit.__file__, tickfit.replay(prices).ou_half_life.iloc[-1])
"""
    place, half_life = run("venv/bin/python", "-c", job, cwd=folder).split()
    assert Path(place).is_relative_to(folder)
    assert float(half_life) == HALF_LIFE


@pytest.mark.slow
def test_wheel(tmp_path):
    run(sys.executable, "-m", "pip", "wheel", *NO_INDEX, "--wheel-dir", tmp_path, ".", cwd=ROOT)
    (wheel,) = tmp_path.glob("tickfit-*.whl")
    assert "-march" not in next(ROOT.glob("build/wheel*/build.ninja")).read_text()
    check_pip_install(wheel, tmp_path)

    names = zipfile.ZipFile(wheel).namelist()
    assert {"tickfit/py.typed", "tickfit/_core.pyi"} <= set(names)
    assert all(name.startswith(("tickfit/", "tickfit-")) for name in names)
    dynamic = run("readelf", "--dynamic", *tmp_path.glob("venv/lib/*/site-packages/tickfit/*.so"), cwd=tmp_path)
    needed = set(re.findall(r"\[(lib[\w+]+)\.so", dynamic)) - {"libc", "libm", "libgcc_s", "libstdc++"}
    assert needed == set(re.findall(r"`(lib\w+)\.so", PAGE))


@pytest.mark.slow
def test_pip_install_from_a_git_url(tmp_path):
    check_pip_install(f"git+{URL}@{last_commit()}", tmp_path)


@pytest.mark.slow
def test_aarch64():
    assert "100% tests passed" in run("scripts/test-aarch64", cwd=ROOT)
