"""Builds the package for pip (PEP 517).

setuptools would have to be downloaded, and writes into the source directory. A cluster's nodes may
have no network, and its users cannot write to an installed prefix.
"""

from __future__ import annotations

import base64
import hashlib
import io
import tarfile
import zipfile
from pathlib import Path

from timem import __version__

HERE = Path(__file__).parent
NAME = f"timem-{__version__}"
PACKAGE = ["timem/__init__.py", "timem/py.typed"]
METADATA = f"""Metadata-Version: 2.1
Name: timem
Version: {__version__}
Summary: Marks the regions and functions of a Python program that timem is to measure
Requires-Python: >=3.8
""".encode()
WHEEL = b"Wheel-Version: 1.0\nGenerator: timem\nRoot-Is-Purelib: true\nTag: py3-none-any\n"


def record_line(path: str, contents: bytes) -> str:
    digest = base64.urlsafe_b64encode(hashlib.sha256(contents).digest()).decode().rstrip("=")
    return f"{path},sha256={digest},{len(contents)}\n"


def build_wheel(wheel_directory: str, config_settings: object = None, metadata_directory: object = None) -> str:
    name, info = f"{NAME}-py3-none-any.whl", f"{NAME}.dist-info"
    files = {path: (HERE / path).read_bytes() for path in PACKAGE}
    files.update({f"{info}/METADATA": METADATA, f"{info}/WHEEL": WHEEL})
    with zipfile.ZipFile(Path(wheel_directory, name), "w") as wheel:
        for path, contents in files.items():
            wheel.writestr(path, contents)
        wheel.writestr(f"{info}/RECORD", "".join(map(record_line, files, files.values())) + f"{info}/RECORD,,\n")
    return name


def build_sdist(sdist_directory: str, config_settings: object = None) -> str:
    with tarfile.open(Path(sdist_directory, f"{NAME}.tar.gz"), "w:gz") as archive:
        for path in ["pyproject.toml", "backend.py", *PACKAGE]:
            archive.add(HERE / path, f"{NAME}/{path}")
        entry = tarfile.TarInfo(f"{NAME}/PKG-INFO")
        entry.size = len(METADATA)
        archive.addfile(entry, io.BytesIO(METADATA))
    return f"{NAME}.tar.gz"
