import gzip
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from conceptpath.base.errors import DownloadFailed
from conceptpath.ingest.download import download
from tests.graphs import dump_row

CONTENT = gzip.compress("".join(dump_row("IsA", f"thing_{n}", "thing") for n in range(500)).encode())


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        server, tag = self.server, f'"{hash(self.server.content)}"'
        start = int(self.headers["Range"][6:-1]) if self.headers["If-Range"] == tag else 0
        status = (
            404 if "absent" in self.path else 304 if self.headers["If-None-Match"] == tag else 206 if start else 200
        )
        status = server.faults.pop() if server.faults else status
        body = server.content[start:] if status < 300 else b""
        server.sent.append(len(body[: server.cut]))
        self.send_response(status)
        self.send_header("ETag", tag)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body[: server.cut])

    def log_message(self, *arguments):
        pass


@pytest.fixture
def server():
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.content, server.cut, server.sent, server.faults = CONTENT, None, [], []
        server.url = f"http://127.0.0.1:{server.server_port}/assertions.csv.gz"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def test_a_broken_download_resumes_where_it_stopped(server, tmp_path):
    server.cut = 100
    with pytest.raises(DownloadFailed, match="again to resume"):
        download(server.url, tmp_path)
    server.cut = None
    assert download(server.url, tmp_path).read_bytes() == CONTENT
    assert sum(server.sent) == len(CONTENT)


def test_a_file_that_changed_is_not_spliced_or_served_stale(server, tmp_path):
    server.cut = 100
    with pytest.raises(DownloadFailed):
        download(server.url, tmp_path)
    server.cut = None
    for server.content in (b"second" * 100, b"third" * 100, b"third" * 100):
        assert download(server.url, tmp_path).read_bytes() == server.content
    assert server.sent[-3:] == [600, 500, 0]


def test_a_busy_server_is_asked_again(server, tmp_path):
    server.faults = [503, 500]
    assert download(server.url, tmp_path).read_bytes() == CONTENT


def test_a_missing_file_is_named_without_its_secrets(server, tmp_path):
    with pytest.raises(DownloadFailed, match=r"absent: the server answered 404") as error:
        download(server.url.replace("//", "//user:secret@") + "absent?token=secret", tmp_path)
    assert "secret" not in str(error.value)


def test_with_no_file_conceptnet_is_downloaded_once(server, embedded):
    first, second = (embedded.run("ingest", CONCEPTPATH_CONCEPTNET_URL=server.url).stdout for _ in range(2))
    assert first.startswith("Loaded 500 assertions") and second.startswith("Already loaded")
    embedded.load_rows([("oak", "IsA", "tree", 1)])
    assert "501 assertions" in embedded.run("ingest", "--add", CONCEPTPATH_CONCEPTNET_URL=server.url).stdout
    assert server.sent == [len(CONTENT)]
