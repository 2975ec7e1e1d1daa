"""Stand-ins for a package index and for PyTorch's own, with tiny wheels: `indexes.py FOLDER UV`.

It writes the wheels and a bundle into FOLDER, and prints the port of a proxy that itself answers as PyTorch's index.
"""

import json
import ssl
import subprocess
import sys
import zipfile
from contextlib import suppress
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

FOLDER, UV = Path(sys.argv[1]), sys.argv[2]
TORCH = "2.13.0"


def wheel(folder: Path, name: str, version: str, files: dict[str, str] | None = None, needs: str = "") -> str:
    about = f"{name}-{version}.dist-info"
    files = (files or {f"{name}/__init__.py": f"__version__ = {version!r}"}) | {
        f"{about}/METADATA": f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n"
        + f"Requires-Dist: {needs}\n" * bool(needs),
        f"{about}/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
    }
    folder.mkdir(parents=True, exist_ok=True)
    with zipfile.ZipFile(path := folder / f"{name}-{version}-py3-none-any.whl", "w") as archive:
        for inside, text in files.items():
            archive.writestr(inside, text)
        archive.writestr(f"{about}/RECORD", "".join(f"{inside},,\n" for inside in (*files, f"{about}/RECORD")))
    return path.name


def write_packages() -> None:
    index, bundle = FOLDER / "index", FOLDER / "bundle"
    for name in "pip", "setuptools", "wheel", "packaging", "transformers":
        wheel(index, name, "99")
    wheel(index, "uv", "99", {"uv/__main__.py": f"import os, sys\nos.execv({UV!r}, sys.argv)"})
    wheel(index, "torch", TORCH)
    for version in "12.6", "13.0":
        wheel(index, "cuda_toolkit", version)
    for build, needs in ("cpu", ""), ("cu126", "cuda-toolkit==12.6"), ("cu130", "cuda-toolkit==13.0"):
        wheel(FOLDER / "whl" / build / "torch", "torch", f"{TORCH}+{build}", needs=needs)

    server = wheel(bundle, "bigolens", "1", {"bigolens/lsp/server.py": ""})
    manifest = {"wheel": server, "torch": TORCH, "digests": {"analysis": "1", "model": "1"}}
    (bundle / "manifest.json").write_text(json.dumps(manifest))
    (bundle / "analysis.txt").write_text("packaging\n")
    (bundle / "model.txt").write_text("torch\ntransformers\n")
    # The real pins of PyTorch and CUDA must let each build in.
    pins = (Path(__file__).parents[2] / "dist/server/constraints.txt").read_text().splitlines(keepends=True)
    (bundle / "constraints.txt").write_text("".join(pin for pin in pins if pin.startswith("cuda-")) + f"torch=={TORCH}")


class Proxy(SimpleHTTPRequestHandler):
    """It passes nothing on."""

    def __init__(self, *arguments):
        super().__init__(*arguments, directory=FOLDER)

    def do_CONNECT(self):
        if self.path != "download.pytorch.org:443":
            return self.send_error(403)
        self.send_response(200)
        self.end_headers()
        with suppress(OSError), TLS.wrap_socket(self.connection, server_side=True) as inner:
            Proxy(inner, self.client_address, self.server)
        return None

    def log_message(self, *_):
        pass


write_packages()
key, certificate = FOLDER / "key.pem", FOLDER / "certificate.pem"
request = ["openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-subj", "/CN=stand-in"]
subprocess.run([*request, "-keyout", key, "-out", certificate], check=True, capture_output=True)
TLS = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
TLS.load_cert_chain(certificate, key)
proxy = ThreadingHTTPServer(("127.0.0.1", 0), Proxy)
print(proxy.server_port, flush=True)
proxy.serve_forever()
