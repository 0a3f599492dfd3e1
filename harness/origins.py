"""A web server on loopback for sources, which can also answer slowly in each way."""

import select
import ssl
import subprocess
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

HEAD = b"HTTP/1.1 200 OK\r\nContent-Length: 9000\r\n"
# By a file's name: what is sent at once, and what is then sent five times a second.
SLOW = {
    "silent": (b"", b""),
    "headers": (HEAD + b"X-Slow: ", b"a"),
    "stalls": (HEAD + b"\r\nstart", b""),
    "drips": (HEAD + b"\r\n", b"a"),
    "continues": (b"", b"HTTP/1.1 102 Processing\r\n\r\n"),
}


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        server, path = self.server, urlsplit(self.path).path
        server.seen.append(self.path)
        server.header_names.update(map(str.lower, self.headers))
        if way := SLOW.get(path.rpartition("/")[2]):
            self._answer_slowly(*way)
            return
        status, content = server.replies.get(path, (404, b""))
        self.send_response(status)
        if status == 302:
            self.send_header("Location", content)
        elif not server.pem:  # S3 states a length. Without one, a limit must count the bytes.
            self.send_header("Content-Length", len(content))
        self.end_headers()
        self.wfile.write(b"" if status == 302 else content)

    def do_PUT(self):
        self.server.replies[urlsplit(self.path).path] = (200, b"")
        if self.headers.get("expect"):
            self.wfile.write(b"HTTP/1.1 100 Continue\r\n\r\n")
        self.rfile.read(int(self.headers.get("content-length", 0)))
        self.do_GET()

    def _answer_slowly(self, start, piece):
        """Until the client hangs up."""
        self.server.slow.add(self)
        with suppress(OSError):
            self.wfile.write(start)
            while not select.select([self.connection], [], [], 0.2)[0]:
                self.wfile.write(piece)
        self.server.slow.remove(self)

    def log_message(self, *_):
        pass


class Origin(ThreadingHTTPServer):
    """`replies` holds a status and a body, or a redirect's target, for each path."""

    request_queue_size = 128

    def __init__(self, tls_folder):
        super().__init__(("127.0.0.1", 0), Handler)
        self.seen, self.header_names, self.replies, self.slow = [], set(), {}, set()
        self.pem = tls_folder and tls_folder / "own.pem"
        self.url = f"{'https' if self.pem else 'http'}://127.0.0.1:{self.server_port}/videos"
        if self.pem:
            command = "openssl req -x509 -newkey ed25519 -nodes -subj /CN=test"
            options = ["-addext", "subjectAltName=IP:127.0.0.1"]
            options += ["-keyout", self.pem, "-out", self.pem]
            subprocess.run([*command.split(), *options], check=True, capture_output=True)
            tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            tls.load_cert_chain(self.pem)
            self.socket = tls.wrap_socket(self.socket, True, do_handshake_on_connect=False)

    @property
    def open(self):
        """How many slow answers are under way."""
        return len(self.slow)

    def handle_error(self, *_):
        """Clients are meant to hang up, and to distrust the certificate."""


@contextmanager
def serve(tls_folder=None):
    with Origin(tls_folder) as origin:
        threading.Thread(target=origin.serve_forever, daemon=True).start()
        yield origin
        origin.shutdown()
