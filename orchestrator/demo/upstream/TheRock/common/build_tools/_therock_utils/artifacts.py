"""Reads a build's artifacts folder, stale entries included."""

from collections import namedtuple

from .filesets import MANIFEST, files_in

ArtifactName = namedtuple("ArtifactName", ["name", "component", "target_family"])


class ArtifactCatalog:
    def __init__(self, artifact_dir):
        # The real order is left to chance. Oldest first makes a stale artifact win every time.
        manifests = sorted(artifact_dir.glob(f"*/{MANIFEST}"), key=lambda m: m.stat().st_mtime_ns)
        self.artifacts = {}
        for manifest in manifests:
            parts = manifest.parent.name.split("_")
            if len(parts) == 3:  # so an underscore in a bundle name hides its artifacts
                files = self.artifacts[ArtifactName(*parts)] = {}
                for prefix in manifest.read_text().splitlines():
                    files.update(files_in(manifest.parent / prefix))
        families = dict.fromkeys(artifact.target_family for artifact in self.artifacts)
        self.all_target_families = [family for family in families if family != "generic"]

    def files(self, wanted):
        """The files of the artifacts that `wanted` accepts, by their path in the SDK."""
        found = {}
        for artifact in filter(wanted, self.artifacts):
            found = self.artifacts[artifact] | found
        return found
