#!/usr/bin/env python
"""Writes a therock_add_feature call for each artifact of BUILD_TOPOLOGY.toml."""

import argparse
from pathlib import Path

try:
    import tomllib
except ImportError:
    import tomli as tomllib


def constant(name):
    return name.upper().replace("-", "_")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--topology", type=Path, required=True)
    parser.add_argument("--output", type=Path, required=True)
    args = parser.parse_args()
    artifacts = tomllib.loads(args.topology.read_text(encoding="utf-8"))["artifacts"]
    features = {name: each.get("feature_name", constant(name)) for name, each in artifacts.items()}
    text = ""
    for name, artifact in artifacts.items():
        group = artifact.get("feature_group", constant(artifact["artifact_group"]))
        words = [features[name], "GROUP", group, "DESCRIPTION", name]
        words += ["REQUIRES", *(features[needed] for needed in artifact["artifact_deps"])]
        words += ["DISABLE_PLATFORMS", *artifact.get("disable_platforms", [])]
        text += f"therock_add_feature({' '.join(words)})\n"
    args.output.parent.mkdir(parents=True, exist_ok=True)
    args.output.write_text(text)


if __name__ == "__main__":
    main()
