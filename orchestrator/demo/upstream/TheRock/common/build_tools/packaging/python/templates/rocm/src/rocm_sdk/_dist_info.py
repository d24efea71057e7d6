"""The SDK's packages and libraries. The packager appends the values of one build."""

import os

__version__ = "0"
PY_PACKAGE_SUFFIX_NONCE = ""
DEFAULT_TARGET_FAMILY = ""
AVAILABLE_TARGET_FAMILIES = []
ALL_PACKAGES = {}
ALL_LIBRARIES = {}


class PackageEntry:
    def __init__(self, logical_name, dist_package_template, required=False):
        self.dist_package_template = dist_package_template
        self.required = required
        ALL_PACKAGES[logical_name] = self

    def get_dist_package_name(self, target_family=None):
        return self.dist_package_template.format(target_family=target_family)

    def get_dist_package_require(self, target_family=None):
        return f"{self.get_dist_package_name(target_family)}=={__version__}"

    def get_py_package_name(self, target_family=None):
        name = self.get_dist_package_name(target_family).replace("-", "_")
        return f"_{name}{PY_PACKAGE_SUFFIX_NONCE}"


class LibraryEntry:
    def __init__(self, shortname, package_name, so_pattern, dll_pattern, posix_relpath="lib"):
        self.package_name = package_name
        self.pattern = f"bin/{dll_pattern}" if os.name == "nt" else f"{posix_relpath}/{so_pattern}"
        if dll_pattern or os.name != "nt":
            ALL_LIBRARIES[shortname] = self


def determine_target_family():
    """The miniature asks no GPU, so it always behaves as the real one does without a driver."""
    family = os.environ.get("ROCM_SDK_TARGET_FAMILY", DEFAULT_TARGET_FAMILY)
    if family not in AVAILABLE_TARGET_FAMILIES:
        raise ValueError(
            f"Requested ROCM_SDK_TARGET_FAMILY={family} is not available; "
            f"this build has {', '.join(AVAILABLE_TARGET_FAMILIES)}"
        )
    return family


PackageEntry("meta", "rocm", required=True)
PackageEntry("core", "rocm-sdk-core", required=True)
PackageEntry("libraries", "rocm-sdk-libraries-{target_family}")
PackageEntry("devel", "rocm-sdk-devel")

LibraryEntry("amd_comgr", "core", "libamd_comgr.so*", "amd_comgr.dll")
LibraryEntry("amdhip64", "core", "libamdhip64.so*", "amdhip64.dll")
LibraryEntry("hiprtc", "core", "libhiprtc.so*", "hiprtc.dll")
LibraryEntry("roctx64", "core", "libroctx64.so*", "")
LibraryEntry(
    "rocm-openblas", "core", "librocm-openblas.so*", "rocm-openblas.dll", "lib/host-math/lib"
)
LibraryEntry("hipblas", "libraries", "libhipblas.so*", "hipblas.dll")
LibraryEntry("hipblaslt", "libraries", "libhipblaslt.so*", "hipblaslt.dll")
LibraryEntry("hipfft", "libraries", "libhipfft.so*", "hipfft.dll")
LibraryEntry("hiprand", "libraries", "libhiprand.so*", "hiprand.dll")
LibraryEntry("hipsolver", "libraries", "libhipsolver.so*", "hipsolver.dll")
LibraryEntry("hipsparse", "libraries", "libhipsparse.so*", "hipsparse.dll")
LibraryEntry("miopen", "libraries", "libMIOpen.so*", "MIOpen.dll")
LibraryEntry("rccl", "libraries", "librccl.so*", "")
