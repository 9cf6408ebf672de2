"""Installing a pin, from a channel of one made-up package on loopback, and finding the tools."""

import hashlib
import io
import json
import os
import re
import subprocess
import sys
import tarfile
import threading
from dataclasses import asdict, replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from importlib.resources import files

import pytest

from tecpatl.errors import HarnessError
from tecpatl.tools import conda, eda

PLACEHOLDER = "/built/in/another/place"


def archive():
    script = f"#!/bin/sh\necho {PLACEHOLDER}\n".encode()
    path = {
        "_path": "bin/where",
        "path_type": "hardlink",
        "file_mode": "text",
        "prefix_placeholder": PLACEHOLDER,
        "sha256": hashlib.sha256(script).hexdigest(),
        "size_in_bytes": len(script),
    }
    index = {"name": "where", "version": "1", "build": "0", "build_number": 0, "subdir": "noarch"}
    contents = {
        "info/index.json": json.dumps(index).encode(),
        "info/paths.json": json.dumps({"paths_version": 1, "paths": [path]}).encode(),
        "bin/where": script,
    }
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w:bz2") as tar:
        for name, data in contents.items():
            entry = tarfile.TarInfo(name)
            entry.size, entry.mode = len(data), 0o755
            tar.addfile(entry, io.BytesIO(data))
    return packed.getvalue()


ARCHIVE = archive()
PACKAGE = conda.Package(
    name="where",
    version="1",
    build="0",
    subdir="noarch",
    archive="where-1-0.tar.bz2",
    size=len(ARCHIVE),
    sha256=hashlib.sha256(ARCHIVE).hexdigest(),
)
PIN = conda.Pin("sample", (PACKAGE,))


class Download(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append(self.path)
        self.server.asked.set()
        self.server.may_answer.wait(60)
        if self.path != f"/channel/noarch/{PACKAGE.archive}":
            return self.send_error(404)
        self.send_response(200)
        self.send_header("Content-Length", str(len(ARCHIVE)))
        self.end_headers()
        self.wfile.write(ARCHIVE)

    def log_message(self, *_):
        pass


@pytest.fixture
def channel(tmp_path, monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), Download) as server:
        server.requests, server.asked, server.may_answer = [], threading.Event(), threading.Event()
        server.may_answer.set()
        server.handle_error = lambda *_: None
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        monkeypatch.setenv("TECPATL_CACHE_DIR", str(tmp_path / "cache"))
        monkeypatch.setenv(
            "TECPATL_CONDA_CHANNEL", f"http://127.0.0.1:{server.server_port}/channel"
        )
        monkeypatch.setenv("NO_PROXY", "127.0.0.1")
        yield server
        server.may_answer.set()
        server.shutdown()


def start_installer():
    code = (
        "from tecpatl.tools.conda import *; print(flush=True)\n"
        f"prefix = install(Pin('sample', (Package(**{asdict(PACKAGE)}),)))\n"
        "print((prefix / 'bin/where').exists())"
    )
    pipe = subprocess.PIPE
    return subprocess.Popen([sys.executable, "-c", code], stdout=pipe, stderr=pipe, text=True)


def works(prefix):
    return subprocess.check_output([prefix / "bin" / "where"], text=True) == f"{prefix}\n"


def test_a_pin_is_installed_once_and_says_so_on_standard_error(channel, capfd):
    assert works(conda.install(PIN))
    assert works(conda.install(PIN))
    out, err = capfd.readouterr()
    assert (out, err.count("Installing sample"), len(channel.requests)) == ("", 1, 1)


def test_parallel_first_uses_share_one_download(channel):
    channel.may_answer.clear()
    installers = [start_installer() for _ in range(3)]
    for installer in installers:
        installer.stdout.readline()
    assert channel.asked.wait(60)
    channel.may_answer.set()
    assert [installer.communicate()[0] for installer in installers] == ["True\n"] * 3
    assert len(channel.requests) == 1


def test_an_install_that_was_killed_is_done_again(channel):
    channel.may_answer.clear()
    with start_installer() as installer:
        assert channel.asked.wait(60)
        installer.kill()
    channel.may_answer.set()
    (PIN.prefix / "bin").mkdir(parents=True, exist_ok=True)
    (PIN.prefix / "bin" / "where").write_text("half a fi")
    assert works(conda.install(PIN))


@pytest.mark.parametrize("fault", [{"sha256": "0" * 64}, {"archive": "gone-1-0.tar.bz2"}], ids=str)
def test_a_package_that_is_altered_or_missing_is_refused(channel, fault):
    pin = conda.Pin("sample", (replace(PACKAGE, **fault),))
    with pytest.raises(HarnessError, match=r"^Cannot install sample: .*\n.*TECPATL_CONDA_CHANNEL"):
        conda.install(pin)
    assert not pin.receipt.exists()
    assert not (pin.prefix / "bin").exists()


def test_a_cache_that_cannot_be_written_names_the_setting(channel, tmp_path):
    (tmp_path / "cache").touch()
    with pytest.raises(HarnessError, match="Set TECPATL_CACHE_DIR to a folder that you can write"):
        conda.install(PIN)


def test_another_pin_gets_another_folder():
    assert PIN.prefix != conda.Pin("sample", (replace(PACKAGE, sha256="0" * 64),)).prefix


def test_pins_hold_hashes_and_no_address():
    for file in (files("tecpatl.tools") / "pins").iterdir():
        assert "://" not in file.read_text()
        if file.name.endswith(".txt"):  # Python packages, pinned as in requirements.txt
            assert all(re.fullmatch(r"[\w-]+==[\w.]+", line) for line in file.read_text().split())
            continue
        for packages in json.loads(file.read_text()).values():
            assert all(re.fullmatch("[0-9a-f]{64}", conda.Package(**p).sha256) for p in packages)


def test_the_tested_versions_are_the_pinned_ones():
    pinned = json.loads((files("tecpatl.tools") / "pins" / "eda.json").read_text())["linux-64"]
    versions = {p["name"]: p["version"].replace("_", ".") for p in pinned}
    assert {name: versions[name] for name in eda.TESTED_VERSIONS} == eda.TESTED_VERSIONS


@pytest.fixture
def suite(tmp_path, monkeypatch):
    """Stand-ins that only tell their version."""
    monkeypatch.delenv("TECPATL_OSS_CAD_ROOT", raising=False)
    monkeypatch.setenv("TECPATL_CACHE_DIR", str(tmp_path / "cache"))
    (folder := tmp_path / "suite" / "bin").mkdir(parents=True)
    for program in eda.PROGRAMS:
        (folder / program).write_text(f"#!/bin/sh\necho {program} version 1.2+3 '(other)'\n")
        (folder / program).chmod(0o755)
    return folder.parent


def test_the_users_own_tools_come_first_and_nothing_is_installed(suite, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("TECPATL_OSS_CAD_ROOT", "suite")
    tools = eda.toolchain()
    assert (tools.origin, tools.yosys) == ("TECPATL_OSS_CAD_ROOT", suite / "bin" / "yosys")
    assert eda.tool_versions()["iverilog"] == "1.2+3"
    assert not (tmp_path / "cache").exists()


def test_a_tool_missing_from_the_users_own_is_not_taken_from_elsewhere(suite, monkeypatch):
    monkeypatch.setenv("TECPATL_OSS_CAD_ROOT", str(suite))
    (suite / "bin" / "vvp").unlink()
    with pytest.raises(HarnessError) as raised:
        eda.toolchain()
    assert str(raised.value) == (
        f"There is no vvp in {suite}/bin (TECPATL_OSS_CAD_ROOT).\n"
        "Point it at the folder that holds bin/, or unset it to use the pinned tools."
    )


def test_a_tool_that_fails_to_start_has_no_version(suite, monkeypatch):
    monkeypatch.setenv("TECPATL_OSS_CAD_ROOT", str(suite))
    (suite / "bin" / "yosys").write_text("#!/bin/sh\necho GLIBC_2.28 not found\nexit 1\n")
    with pytest.raises(HarnessError, match=r"yosys does not run: GLIBC_2\.28 not found"):
        eda.tool_versions()


@pytest.mark.parametrize("setting", ["TECPATL_OSS_CAD_ROOT", "TECPATL_CACHE_DIR"])
def test_a_path_that_icarus_cannot_run_from_is_refused(suite, monkeypatch, tmp_path, setting):
    monkeypatch.setattr(conda, "load_pin", lambda name: PIN)
    monkeypatch.setenv(setting, str(tmp_path / "my tools"))
    with pytest.raises(HarnessError, match=f"has ' ' in it.\nSet {setting} to"):
        eda.toolchain()


@pytest.mark.parametrize(
    ("system", "machine", "cure"),
    [("darwin", "arm64", "brew install icarus-verilog yosys"), ("linux", "riscv64", "OSS CAD")],
)
def test_a_platform_with_no_pin_uses_path(suite, monkeypatch, tmp_path, system, machine, cure):
    monkeypatch.setattr(sys, "platform", system)
    monkeypatch.setattr("platform.machine", lambda: machine)
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{suite / 'bin'}")
    assert (eda.toolchain().origin, eda.toolchain().vvp) == ("PATH", suite / "bin" / "vvp")
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(HarnessError, match=f"^There is no iverilog in PATH.\n.*{cure}"):
        eda.toolchain()
