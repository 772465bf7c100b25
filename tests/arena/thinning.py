"""A codec program for tests: it keeps the first RATE points. A file `fault` in FOLDER makes it misbehave.

thinning.py encode FOLDER INPUT BITSTREAM RATE | thinning.py decode FOLDER BITSTREAM DECODED
"""

import os
import struct
import sys
import time
from pathlib import Path

stage, folder, source, target = sys.argv[1], *map(Path, sys.argv[2:5])


def note(name, text):
    with (folder / name).open("a") as stream:
        stream.write(f"{text}\n")


def misbehave(fault):
    print("about to", fault, flush=True)
    if fault in ("hang", "daemon"):
        import subprocess

        sleeper = [sys.executable, "-S", "-c", "import time; time.sleep(600)"]
        note("pids", f"{os.getpid()} {subprocess.Popen(sleeper, start_new_session=True).pid}")
    if fault == "hang":
        time.sleep(600)
    if fault == "crash":
        os.abort()
    if fault == "exit":
        sys.exit(3)
    if fault in ("empty", "garbage"):
        target.write_bytes(b"" if fault == "empty" else b"ply\nnonsense")
    if fault != "daemon":
        sys.exit(0)


note("calls", f"{stage} {' '.join(sorted(path.name for path in Path().iterdir()))}")
content = source.read_bytes().split(b"end_header\n")[-1]
if (folder / "fault").exists():
    fault_stage, fault, *size = (folder / "fault").read_text().split()
    if fault_stage == stage and size in ([], [str(len(content) // 12)]):
        misbehave(fault)
if "CUDA_VISIBLE_DEVICES" in os.environ:
    note("devices", f"start {os.environ['CUDA_VISIBLE_DEVICES']}")
    time.sleep(0.03)
    note("devices", f"end {os.environ['CUDA_VISIBLE_DEVICES']}")
ballast = b"x" * int(os.environ.get("BALLAST", "0"))
if stage == "encode":
    target.write_bytes(content[: 12 * int(sys.argv[5])])
else:
    header = f"ply\nformat binary_little_endian 1.0\nelement vertex {len(content) // struct.calcsize('3f')}\n"
    properties = "".join(f"property float {axis}\n" for axis in "xyz")
    target.write_bytes(f"{header}{properties}end_header\n".encode() + content)
