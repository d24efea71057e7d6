"""Every key of a recipe. Validation, the JSON Schema and the manual's table all come from here.

A new key takes a line in this table and an attribute of the same name in model.py.
"""

from orchestrator.recipe import locations, model, values
from orchestrator.recipe.kinds import Field, ListOf, MapOf, Scalar, Section, text_kind

SWITCH = Scalar("true or false", lambda text, _: values.boolean(text), {"type": "boolean"})
REPOSITORY = Scalar("a URL or path", locations.repository, {"type": "string"})
REF = text_kind("a commit, tag or branch", values.git_ref)
_AS_WRITTEN = Scalar(
    "text",
    lambda text, _: values.one_line(text),
    {"type": ["string", "number", "boolean"]},
    trims=False,
)
FEATURES = ListOf("a list of features", text_kind("a feature", values.feature), joined=True)

_THEROCK = (
    Field("repo", REPOSITORY, "Where TheRock comes from."),
    Field(
        "commit",
        REF,
        "The commit of TheRock to build, or a tag or branch, which the lock pins.",
        required=True,
        example="therock-7.14",
    ),
)

_GPUS = (
    Field(
        "families",
        ListOf(
            "a list of families",
            text_kind("a GPU family", values.family),
            joined=True,
            at_least_one=True,
        ),
        "The GPU families or single targets to build for; `rock gpus` shows this machine's.",
        required=True,
        example="[gfx103X-dgpu, gfx1103]",
    ),
    Field(
        "bundle",
        text_kind("a name", values.bundle, pattern="^[A-Za-z0-9]+(-[A-Za-z0-9]+)*$"),
        "Names the GPU set in package names: letters, digits and dashes. "
        "Left out, it is the family if there is one, and `custom` if there are several.",
    ),
)

_COMPONENTS = (
    Field("all", SWITCH, "Start from every feature that TheRock builds by default."),
    Field("enable", FEATURES, "Features to add, such as `blas`. They bring what they need."),
    Field("disable", FEATURES, "Features to leave out."),
    Field("tests", SWITCH, "Also build each library's tests and benchmarks."),
)

_CMAKE = (
    Field(
        "defines",
        MapOf("a map of names to text", values.define_name, _AS_WRITTEN),
        "Passed to the top-level configure as `-DNAME=value`, exactly as written.",
    ),
)

_SDK = (
    Field("wheels", SWITCH, "Package the SDK as Python wheels. PyTorch needs them."),
    Field(
        "version",
        text_kind("a version", values.package_version),
        "The version on the SDK's packages. It is only a label. Left out, TheRock's own is used.",
    ),
    Field(
        "name_suffix",
        text_kind("a name", values.name_suffix, pattern="^[A-Za-z0-9_]+$"),
        "Added to the SDK's inner module names. It appears in no file name.",
    ),
    Field("archives", SWITCH, "Also compress TheRock's artifacts. Wheels do not need that."),
    Field(
        "prebuilt",
        Scalar("a channel, folder or URL", locations.prebuilt, {"type": "string"}),
        "Compile no ROCm: put the apps on what `rock install` can install, or on an SDK's folder.",
    ),
    Field(
        "prebuilt_version",
        text_kind("a version", values.package_version),
        "The ROCm version to take from a channel or an index. Left out, the lock pins the newest.",
    ),
)

_PYTORCH = (
    Field("repo", REPOSITORY, "Where PyTorch comes from."),
    Field("ref", REF, "The branch, tag or commit of PyTorch, which the lock pins."),
    Field("audio", SWITCH, "Build torchaudio."),
    Field("vision", SWITCH, "Build torchvision."),
    Field(
        "flash_attention",
        Scalar(
            "true, false or auto",
            lambda text, _: values.boolean_or_auto(text),
            {"type": ["boolean", "string"], "pattern": "^auto$"},
        ),
        "Build flash and memory-efficient attention (AOTriton). "
        "`auto` builds them where this commit and these GPUs have them.",
    ),
    Field("triton", SWITCH, "Build triton together with torch, on Linux."),
    Field(
        "version_suffix",
        text_kind("a version suffix", values.local_version),
        "Ends the version of each PyTorch wheel, as in `+rocm7.1.0`. Left out, the lock fixes one.",
    ),
    Field("audio_repo", REPOSITORY, "Where torchaudio comes from, if not from its usual place."),
    Field("audio_ref", REF, "torchaudio's ref, if not the one that goes with this PyTorch."),
    Field("vision_repo", REPOSITORY, "Where torchvision comes from, if not from its usual place."),
    Field("vision_ref", REF, "torchvision's ref, if not the one that goes with this PyTorch."),
    Field("triton_repo", REPOSITORY, "Where triton comes from, if not from its usual place."),
)

_VERIFY = (
    Field(
        "accept_gaps",
        ListOf("a list of gaps", text_kind("a gap", values.gap)),
        "Files that may lack a GPU's code, each as `GPU=FILE`. The manifest records them.",
    ),
)

# `schema` and `extends` are used up while files are merged; the other keys become a Recipe.
RECIPE = Section(
    dict,
    (
        Field(
            "schema",
            Scalar(
                "a whole number",
                lambda text, _: values.schema_version(text),
                {"type": "integer", "minimum": 1, "maximum": model.SCHEMA_VERSION},
            ),
            "The version of this format.",
        ),
        Field(
            "extends",
            Scalar("a recipe's path or name", locations.recipe_file, {"type": "string"}),
            "A recipe to start from: a path from this file, or a shipped recipe's name.",
        ),
        Field(
            "name",
            text_kind("a name", values.folder_name),
            "Names the build's folder. Left out, it is the file's stem. It is not inherited.",
        ),
        Field("therock", Section(model.TheRock, _THEROCK), "The source of ROCm.", required=True),
        Field("gpus", Section(model.Gpus, _GPUS), "The GPUs to build for.", required=True),
        Field("components", Section(model.Components, _COMPONENTS), "The parts of ROCm to build."),
        Field("cmake", Section(model.CMake, _CMAKE), "Options for TheRock's CMake."),
        Field(
            "env",
            MapOf("a map of names to text", values.variable_name, _AS_WRITTEN),
            "Environment variables for the build, exactly as written.",
        ),
        Field(
            "patches",
            ListOf("a list of patches", Scalar("a patch", locations.patch, {"type": "string"})),
            "Shipped patches' names, paths from this file, upstream's commits or pull requests' "
            "URLs, applied in this order.",
        ),
        Field(
            "fixes",
            MapOf("a map of names to true or false", locations.fault_id, SWITCH),
            "rock cures upstream's known faults by itself. `NAME: false` turns one fix off.",
        ),
        Field(
            "python",
            text_kind("a version", values.python_version),
            "The Python that builds, and that the wheels are for.",
        ),
        Field("sdk", Section(model.Sdk, _SDK), "How the SDK is packaged."),
        Field(
            "pytorch",
            Section(model.PyTorch, _PYTORCH),
            "PyTorch. Left out or null, none is built; `{}` builds it with the defaults.",
        ),
        Field("verify", Section(model.Verify, _VERIFY), "How the result is checked."),
        Field(
            "apps",
            ListOf("a list of apps", Scalar("an app", locations.app, {"type": "string"})),
            "Shipped apps' names, or paths from this file, to set up on the SDK and the wheels.",
        ),
    ),
)
