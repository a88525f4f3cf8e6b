"""Writes edge_service/rpc/generated from the .proto files here; `--check` only compares.

Run it with `make protos`, which pins grpcio-tools: the generated code sets the lowest protobuf
that bergwatch can run on.
"""

import re
import subprocess
import sys
import tempfile
from pathlib import Path

PROTOS = Path(__file__).parent
GENERATED = PROTOS.parent / "edge_service/rpc/generated"


def generate() -> dict[str, str]:
    with tempfile.TemporaryDirectory() as folder:
        sources = sorted(str(path.relative_to(PROTOS)) for path in PROTOS.rglob("*.proto"))
        outputs = [f"--python_out={folder}", f"--pyi_out={folder}"]
        protoc = [sys.executable, "-m", "grpc_tools.protoc", "-I.", *outputs, *sources]
        subprocess.run(protoc, cwd=PROTOS, check=True)
        files = {path.name: path.read_text() for path in Path(folder).rglob("*_pb2.py*")}
    # protoc takes the proto package for the Python package, which it is not.
    return {
        name: re.sub(r"^from bergwatch\.v1 import", "from . import", text, flags=re.MULTILINE)
        for name, text in files.items()
    }


def main() -> None:
    for name, text in generate().items():
        if "--check" not in sys.argv:
            (GENERATED / name).write_text(text)
        elif (GENERATED / name).read_text() != text:
            sys.exit(f"{name} does not match protos/: run `make protos`")


if __name__ == "__main__":
    main()
