import http.server
import io
import threading
import zipfile

import pytest

import graphmover as gm
from graphmover import _progress


def toy_archive():
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        archive.writestr("TOY/TOY_A.txt", "1, 2\n")
        archive.writestr("TOY/TOY_graph_indicator.txt", "1\n1\n")
    return content.getvalue()


class Mirror(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append(self.path)
        if self.path != "/TOY.zip":
            self.send_error(404)
            return
        self.send_response(200)
        if self.server.length is not None:
            self.send_header("Content-Length", str(self.server.length))
        self.end_headers()
        self.wfile.write(self.server.body)

    def log_message(self, *arguments):
        pass


@pytest.fixture
def mirror(tmp_path, monkeypatch):
    monkeypatch.setenv("GRAPHMOVER_DATA", str(tmp_path))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with http.server.HTTPServer(("127.0.0.1", 0), Mirror) as server:
        server.requests, server.body, server.length = [], toy_archive(), len(toy_archive())
        url = f"http://127.0.0.1:{server.server_port}"
        server.fetch = lambda name="TOY", **keywords: gm.fetch_tu(name, base_url=url, **keywords)
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


def test_downloads_once(mirror, tmp_path):
    assert mirror.fetch().graphs == mirror.fetch().graphs == [gm.Graph([(0, 1)])]
    assert mirror.requests == ["/TOY.zip"]
    assert [file.name for file in tmp_path.iterdir()] == ["TOY.zip"]


def test_the_default_cache_is_the_users(mirror, tmp_path, monkeypatch):
    monkeypatch.delenv("GRAPHMOVER_DATA")
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    mirror.fetch()
    assert (tmp_path / "graphmover" / "TOY.zip").exists()


@pytest.mark.parametrize(
    ("body", "length"),
    [(toy_archive()[:-9], len(toy_archive())), (toy_archive()[:-9], None), (b"<html>", 6)],
    ids=["cut short", "cut short unannounced", "a web page"],
)
def test_a_failed_download_leaves_nothing(mirror, tmp_path, body, length):
    mirror.body, mirror.length = body, length
    with pytest.raises(OSError, match=r"TOY\.zip"):
        mirror.fetch()
    assert not list(tmp_path.iterdir())
    mirror.body, mirror.length = toy_archive(), None
    assert len(mirror.fetch()) == 1


def test_ctrl_c_leaves_nothing(mirror, tmp_path, monkeypatch):
    def interrupt(*arguments):
        raise KeyboardInterrupt

    monkeypatch.setattr(_progress.ProgressBar, "update", interrupt)
    with pytest.raises(KeyboardInterrupt):
        mirror.fetch()
    assert not list(tmp_path.iterdir())


def test_a_slow_download_shows_progress(mirror, monkeypatch, capsys):
    monkeypatch.setattr(_progress, "_DELAY_SECONDS", 0)
    mirror.fetch()
    assert "TOY.zip: 100%" in capsys.readouterr().err


def test_bad_names(mirror):
    with pytest.raises(ValueError, match="no dataset at"):
        mirror.fetch("toy")
    with pytest.raises(ValueError, match="use read_tu for a path"):
        mirror.fetch("../TOY")
    assert mirror.requests == ["/toy.zip"]
