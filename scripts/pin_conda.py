"""Write a pin file for harness/tecpatl/tools/pins/ to standard output.

python scripts/pin_conda.py iverilog=13 yosys=0.69 --without graphviz
"""

import argparse
import asyncio
import json

import rattler

# The oldest Linux that the pinned builds must run on.
SYSTEM = [
    rattler.GenericVirtualPackage(
        rattler.PackageName(name), rattler.Version(version), rattler.BuildString("0")
    )
    for name, version in {"__glibc": "2.28", "__linux": "4.18", "__unix": "0"}.items()
]


def needed(
    records: list[rattler.RepoDataRecord], roots: list[str], without: list[str]
) -> list[rattler.RepoDataRecord]:
    """The roots and what they depend on, leaving out what only `without` needs."""
    by_name = {record.name.normalized: record for record in records}
    kept: dict[str, rattler.RepoDataRecord] = {}
    pending = list(roots)
    while pending:
        name = rattler.MatchSpec(pending.pop()).name.normalized
        if name in by_name and name not in kept and name not in without:
            kept[name] = by_name[name]
            pending += kept[name].depends
    return [kept[name] for name in sorted(kept)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("specs", nargs="+")
    parser.add_argument("--without", nargs="*", default=[], help="dependencies that we never use")
    parser.add_argument("--platform", default="linux-64")
    args = parser.parse_args()
    solution = asyncio.run(
        rattler.solve(
            ["conda-forge"],
            args.specs,
            platforms=[args.platform, "noarch"],
            virtual_packages=SYSTEM,
        )
    )
    packages = [
        {
            "name": record.name.normalized,
            "version": str(record.version),
            "build": str(record.build),
            "subdir": str(record.subdir),
            "archive": record.file_name,
            "size": record.size,
            "sha256": record.sha256.hex(),
        }
        for record in needed(solution, args.specs, args.without)
    ]
    print(json.dumps({args.platform: packages}, indent=1))


if __name__ == "__main__":
    main()
