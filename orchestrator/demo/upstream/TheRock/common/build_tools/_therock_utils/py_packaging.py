"""Lays artifacts out as the `rocm` sdist and its wheels, in <dest>/dist, which is never cleared."""

import gzip
import io
import json
import lzma
import posixpath
import tarfile
from pathlib import Path, PurePosixPath
from types import SimpleNamespace

from .filesets import files_in
from .wheel_writer import metadata, mode_of, write_wheel

BUILD_TOOLS = Path(__file__).resolve().parents[1]
TEMPLATE = BUILD_TOOLS / "packaging" / "python" / "templates" / "rocm"
DIST_INFO = "src/rocm_sdk/_dist_info.py"


def default_version():
    return json.loads((BUILD_TOOLS.parent / "version.json").read_text())["rocm-version"] + ".dev0"


class Packager:
    def __init__(self, args, catalog, extra_dist_info=""):
        self.args = args
        self.catalog = catalog
        self.version = args.version or default_version()
        self.owners = {}  # each SDK path that a wheel holds, and that wheel's import package
        families = sorted(catalog.all_target_families)
        self.dist_info_text = (TEMPLATE / DIST_INFO).read_text() + extra_dist_info
        self.dist_info_text += f"__version__ = {self.version!r}\n"
        self.dist_info_text += f"PY_PACKAGE_SUFFIX_NONCE = {args.version_suffix!r}\n"
        self.dist_info_text += f"DEFAULT_TARGET_FAMILY = {families[0]!r}\n"
        for family in families:
            self.dist_info_text += f"AVAILABLE_TARGET_FAMILIES.append({family!r})\n"
        names = {}
        exec(self.dist_info_text, names)
        self.dist_info = SimpleNamespace(**names)

    def runtime_wheel(self, logical_name, wanted, family=None, *, inside=None):
        """A path that an earlier wheel took is left out. `inside` is a package to overlay."""
        packages = self.dist_info.ALL_PACKAGES
        package = packages[inside or logical_name].get_py_package_name(family)
        files = {f"{package}/__init__.py": b""}
        for name, path in self.catalog.files(wanted).items():
            if name not in self.owners and "/cmake/" not in name:
                self.owners[name] = package
                files[f"{package}/{name}"] = path.read_bytes()
        requires = [packages[inside].get_dist_package_require()] if inside else []
        self._write(packages[logical_name].get_dist_package_name(family), files, requires)

    def devel_wheel(self):
        """One tar of the whole SDK, with links for the files that other wheels hold."""
        entry = self.dist_info.ALL_PACKAGES["devel"]
        package = entry.get_py_package_name()
        members = {f"{package}/__init__.py": b""}
        for name, path in self.catalog.files(lambda each: each.component != "test").items():
            link = PurePosixPath("/", package, name)
            if name in self.owners:
                target = PurePosixPath("/", self.owners[name], name)
                members[f"{package}/{name}"] = posixpath.relpath(target, link.parent)
            else:
                members[f"{package}/{name}"] = path.read_bytes()
        files = {"rocm_sdk_devel/__init__.py": b""}
        if self.args.devel_tarball_compression:
            files["rocm_sdk_devel/_devel.tar.xz"] = lzma.compress(tar_of(members))
        else:
            files["rocm_sdk_devel/_devel.tar"] = tar_of(members)
        self._write(entry.get_dist_package_name(), files)

    def sdist(self):
        files = {name: path.read_bytes() for name, path in files_in(TEMPLATE).items()}
        files = {name: content for name, content in files.items() if "__pycache__" not in name}
        files[DIST_INFO] = self.dist_info_text.encode()
        files["PKG-INFO"] = metadata("rocm", self.version).encode()
        stem = f"rocm-{self.version}"
        archive = tar_of({f"{stem}/{name}": content for name, content in files.items()})
        if self.args.build_packages:
            path = self.args.dest_dir / "dist" / f"{stem}.tar.gz"
            path.write_bytes(gzip.compress(archive, mtime=0))
        print(f"::: Finished the packages of version {self.version} in {self.args.dest_dir}")

    def _write(self, name, files, requires=()):
        print(f"::: Building python package {name}", flush=True)
        if self.args.build_packages:
            folder, compress = self.args.dest_dir / "dist", self.args.wheel_compression
            write_wheel(folder, name, self.version, files, requires=requires, compress=compress)


def tar_of(members):
    """A member is a file's content, or a link's target as text."""
    stream = io.BytesIO()
    with tarfile.open(fileobj=stream, mode="w") as archive:
        for name, content in sorted(members.items()):
            member = tarfile.TarInfo(name)
            member.mtime = 1_735_689_600
            if isinstance(content, str):
                member.type, member.linkname = tarfile.SYMTYPE, content
                archive.addfile(member)
            else:
                member.size, member.mode = len(content), mode_of(content)
                archive.addfile(member, io.BytesIO(content))
    return stream.getvalue()
