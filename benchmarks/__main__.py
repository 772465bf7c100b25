"""Run all benchmarks, or those named, and print their results as Markdown tables."""

import importlib
import pkgutil
import sys

import benchmarks
from benchmarks.harness import Unavailable

PREFIX = "bench_"
VERDICT = {True: "met", False: "**not met**", None: ""}


def main() -> None:
    found = [
        m.name.removeprefix(PREFIX) for m in pkgutil.iter_modules(benchmarks.__path__) if PREFIX in m.name
    ]
    if unknown := set(sys.argv[1:]) - set(found):
        sys.exit(f"No benchmark is called {', '.join(unknown)}. There are: {', '.join(found)}")
    for name in sys.argv[1:] or found:
        print(
            f"\n### {name}\n\n| job | pointjury | peer | figure | goal | |\n|---|---|---|---|---|---|",
            flush=True,
        )
        try:
            for r in importlib.import_module(f"benchmarks.{PREFIX}{name}").run():
                print(
                    f"| {r.job} | {r.ours} | {r.peer} | {r.figure} | {r.goal} | {VERDICT[r.met]} |",
                    flush=True,
                )
        except Unavailable as reason:
            print(f"| skipped: {reason} | | | | | |")


if __name__ == "__main__":
    main()
