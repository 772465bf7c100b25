"""Separate encode and decode commands for PCGC v2, whose own script does both in one process.

This runs in that program's folder and Python environment, not in pointjury's.
"""

import argparse
import importlib
import sys
from pathlib import Path


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("command", choices=["encode", "decode"])
    parser.add_argument("cloud", help="the ASCII PLY file to read or to write")
    parser.add_argument("stem", help="the path of the bitstream's four files, without their endings")
    parser.add_argument("--ckptdir", required=True)
    parser.add_argument("--rho", type=float, default=1.0)
    arguments = parser.parse_args()

    sys.path.insert(0, str(Path.cwd()))
    torch, pcgc = importlib.import_module("torch"), importlib.import_module("coder")
    network = pcgc.PCCModel().to(pcgc.device)
    network.load_state_dict(torch.load(arguments.ckptdir, map_location=pcgc.device)["model"])
    coder = pcgc.Coder(network, arguments.stem)
    if arguments.command == "encode":
        coder.encode(pcgc.load_sparse_tensor(arguments.cloud, pcgc.device))
    else:
        batch_and_xyz = coder.decode(rho=arguments.rho).C.cpu().numpy()
        pcgc.write_ply_ascii_geo(arguments.cloud, batch_and_xyz[:, 1:])


if __name__ == "__main__":
    main()
