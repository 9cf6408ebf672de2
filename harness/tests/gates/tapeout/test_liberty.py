"""Where the file comes from. The real ciel runs here, against a stand-in server on loopback."""

import gzip
import io
import json
import tarfile
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
import zstandard
from click.testing import CliRunner
from tt_designs import SMALL_LIBERTY

from tecpatl.cli import cli
from tecpatl.errors import InputError
from tecpatl.gates.tapeout import liberty

TEXT = SMALL_LIBERTY.read_bytes()


def put(path, content=TEXT):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content)
    return path


def test_the_setting_beats_the_pdk_which_beats_the_cache(tmp_path, monkeypatch):
    assert liberty.locate() is None
    cached = put(liberty.cached_path())
    monkeypatch.setenv("PDK_ROOT", str(tmp_path))
    assert liberty.locate() == cached
    in_pdk = put(tmp_path / liberty.IN_PDK)
    assert liberty.locate() == in_pdk
    monkeypatch.setenv(liberty.SETTING, str(tmp_path / "lost.lib"))
    with pytest.raises(liberty.NoLiberty, match=r"lost\.lib: No such file.*Check TECPATL_LIBERTY"):
        liberty.find_liberty()


def test_the_hash_is_of_the_text(tmp_path):
    files = {
        "a.lib.gz": gzip.compress(TEXT),
        "b.lib": b"\xef\xbb\xbf" + TEXT.replace(b"\n", b"\r\n"),
        "c.lib": TEXT.replace(b"20", b"21"),
    }
    read = [liberty.read_liberty(put(tmp_path / name, data)) for name, data in files.items()]
    assert [r.sha256 == liberty.read_liberty(SMALL_LIBERTY).sha256 for r in read] == [1, 1, 0]


@pytest.mark.parametrize(
    ("name", "content", "words"),
    [
        ("a.lib", b"<html>Not Found</html>", "is no liberty file"),
        ("a.lib", TEXT[:500], "is cut short"),
        ("a.lib.gz", gzip.compress(TEXT)[:100], "Cannot read"),
        ("a.lib.gz", TEXT, "Not a gzipped file"),
    ],
    ids=["a page", "cut", "cut archive", "no archive"],
)
def test_a_bad_file_is_named(tmp_path, name, content, words):
    with pytest.raises(InputError, match=words):
        liberty.read_liberty(put(tmp_path / name, content))


def archive(files):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w") as tar:
        for name, content in files.items():
            entry = tarfile.TarInfo(name)
            entry.size = len(content)
            tar.addfile(entry, io.BytesIO(content))
    return zstandard.compress(buffer.getvalue())


@pytest.fixture
def releases(monkeypatch):
    """Serves `releases.files` as ciel's static data source, and logs `releases.requests`."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            server.requests.append((self.path, self.headers["Authorization"]))
            self.send_response(200 if self.path in server.files else 503)
            self.end_headers()
            self.wfile.write(server.files.get(self.path, b""))

        def log_message(self, *_):
            pass

    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    url = f"http://127.0.0.1:{server.server_port}"
    names = ["common", liberty.LIBRARY, "sky130_fd_io"]
    assets = [{"content": n, "filename": f"{n}.tar.zst", "url": f"{url}/{n}"} for n in names]
    server.requests = []
    server.files = {
        f"/sky130/{liberty.PDK_VERSION}/manifest.json": json.dumps({"assets": assets}).encode(),
        "/common": archive({"sky130A/libs.tech/README": b"tech"}),
        f"/{liberty.LIBRARY}": archive({str(liberty.IN_PDK): TEXT}),
    }
    monkeypatch.setenv("CIEL_DATA_SOURCE", f"static-web:{url}")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    yield server
    server.shutdown()
    server.server_close()


def fetch():
    return CliRunner().invoke(cli, ["tt", "liberty", "--json"])


def kept():
    return [path for path in liberty.cached_path().parent.rglob("*") if path.suffix != ".lock"]


def test_it_fetches_once_keeps_one_file_and_sends_no_token(releases, monkeypatch):
    monkeypatch.setenv("GITHUB_TOKEN", "made-up")
    sha256 = liberty.read_liberty(SMALL_LIBERTY).sha256
    for _ in range(2):
        assert json.loads(fetch().stdout) == {"path": str(liberty.cached_path()), "sha256": sha256}
    assert releases.requests == [(path, None) for path in releases.files]
    assert kept() == [liberty.cached_path()]


@pytest.mark.parametrize(
    ("served", "words"),
    [(None, "503"), (archive({str(liberty.IN_PDK): TEXT[:500]}), "holds no whole")],
    ids=["outage", "damaged"],
)
def test_a_failed_fetch_leaves_nothing(releases, served, words):
    del releases.files[f"/{liberty.LIBRARY}"]
    if served:
        releases.files[f"/{liberty.LIBRARY}"] = served
    result = fetch()
    assert (result.exit_code, result.stdout, kept()) == (3, "", [])
    assert words in result.stderr
