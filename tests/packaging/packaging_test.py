"""Builds twincv as its users do, from a copy outside the checkout."""

import os
import re
import shutil
import site
import subprocess
import sys
from pathlib import Path

import cv2
import numpy as np
import pytest
from PIL import Image
from ultralytics.data.augment import LetterBox

ROOT = Path(__file__).parents[2]
NVCC_HELP = subprocess.getoutput("nvcc --help")
# No kernel runs here, so one architecture without optimisation shows that CUDA builds. Nothing of
# ./dev's is passed on.
ENVIRONMENT = {
    **{name: value for name, value in os.environ.items() if not re.match("TWINCV_|PYTHONP", name)},
    "TWINCV_CUDA_ARCHITECTURES": "90",
    "NVCC_APPEND_FLAGS": "--Ofast-compile=max" if "--Ofast-compile" in NVCC_HELP else "",
}
HOST_PLATFORM = 'use_repo(use_extension("//host:extension.bzl", "host_platform"), "host_platform")'
NOT_BUILT = "this build of twincv has no CUDA support"


def run(*command, environment=None, **options):
    options |= {"env": ENVIRONMENT | (environment or {}), "stdout": subprocess.PIPE, "text": True}
    return subprocess.run(list(map(str, command)), check=True, **options).stdout


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    copy = tmp_path_factory.mktemp("source")
    for name in run("git", "ls-files", "-co", "--exclude-standard", cwd=ROOT).splitlines():
        if (ROOT / name).is_file():
            (copy / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, copy / name)
    author = "-c", "user.name=test", "-c", "user.email=test@localhost"
    for command in (["init"], ["add", "."], [*author, "commit", "-m", "Copy"]):
        run("git", *command, cwd=copy)
    return copy


@pytest.fixture(scope="module")
def frame(tmp_path_factory, cli):
    """The examples' frame, and the command's hash of its tensor."""
    path = tmp_path_factory.mktemp("frame") / "frame"
    (np.arange(1366 * 768 * 3 // 2) ** 2 // 1009).astype(np.uint8).tofile(path)
    options = "--raw", "nv12:1366x768", "--preset", "ultralytics", "--out", f"{path}.npy"
    printed = cli("preprocess", path, *options).stdout
    return path, re.search("hash ([0-9a-f]{16})", printed)[1]


def check_installation(folder, requirement, photo):
    """Installs into a new environment, and returns what `twincv info` says there."""
    run(sys.executable, "-m", "venv", folder / "venv")
    python, command = folder / "venv/bin/python", folder / "venv/bin/twincv"
    run(python, "-m", "pip", "install", "--no-cache-dir", requirement)
    installed = run(python, "-m", "pip", "freeze")
    assert set(re.findall(r"^\w+", installed, re.MULTILINE)) == {"numpy", "twincv"}

    image = cv2.imread(str(photo))
    expected = LetterBox()(image=image)[..., ::-1].transpose(2, 0, 1) / np.float32(255)
    kinds = [str(photo), *(f"in.{kind}" for kind in ("png", "webp", "tiff", "bmp"))]
    for name in kinds[1:]:
        Image.fromarray(image[..., ::-1]).save(folder / name, lossless=True)
    Image.fromarray(image).save(folder / "in.gif")
    np.save(folder / "in.npy", image)
    job = f"tensors = tc.Preprocess.ultralytics()([np.load('in.npy'), *{kinds}])[0]"
    job += "; assert (tensors == tensors[0]).all(); np.save('out.npy', tensors[0])"
    job += f"; assert tc.read_image('in.gif').shape == {image.shape}"
    peers = (
        f"import sys; sys.path.append({site.getsitepackages()[0]!r}); import torch, cv2, PIL.Image"
    )
    use_peers = "cv2.resize(torch.ones(999, 999).mm(torch.ones(999, 999)).numpy(), (9, 9))"
    use_peers += f"; assert all(cv2.imread(n).any() and PIL.Image.open(n).load() for n in {kinds})"
    ours = "import twincv as tc, numpy as np"
    for steps in ([ours, job], [ours, job, peers, use_peers], [peers, use_peers, ours, job]):
        run(python, "-c", "; ".join(steps), cwd=folder)
        assert np.load(folder / "out.npy").tobytes() == expected.tobytes()
        (folder / "out.npy").unlink()
    run(command, "preprocess", photo, "--preset", "ultralytics", "--out", folder / "out.npy")
    assert np.load(folder / "out.npy").tobytes() == expected.tobytes()
    return run(command, "info")


def test_the_wheel_from_a_git_url(source, photos, tmp_path):
    build = "pip", "wheel", "--no-deps", "-w", tmp_path, f"git+file://{source}"
    run(
        sys.executable,
        "-m",
        *build,
        environment={"CUDAFLAGS": f"--use_fast_math --keep --keep-dir={tmp_path}"},
    )
    kernels = [path.read_text() for path in tmp_path.glob("*.ptx")]
    assert bool(kernels) == (shutil.which("nvcc") is not None)
    assert not any(re.search(r"\b(mul|add|fma)\S*\.ftz|div\.approx", ptx) for ptx in kernels)
    info = check_installation(tmp_path, next(tmp_path.glob("*.whl")), photos[4])
    assert (NOT_BUILT in info) == (shutil.which("nvcc") is None)

    package = next(tmp_path.glob("venv/lib/*/site-packages/twincv"))
    extension = next(package.glob("_core*.so"))
    assert (package / "py.typed").exists() and (package / "_core.pyi").exists()
    for binary in (extension, package / "bin/twincv"):
        for name, path in re.findall(r"(\S+) => (.*)", run("ldd", binary)):
            is_system = re.match(r"lib(c|m|dl|rt|pthread|gcc_s|stdc\+\+)\.so", name)
            assert bool(is_system) != path.startswith(str(package)), (name, path)
            assert is_system or name.startswith("libtwincv_"), name
    core = run("ldd", package / "lib/libtwincv_wheel.so")
    assert set(re.findall(r"(libtwincv_\w+)\.so =>", core)) == {"libtwincv_tbb"}
    exports = "nm", "--dynamic", "--defined-only", "--format=just-symbols"
    assert run(*exports, extension).split() == ["PyInit__core"]
    for symbol in run(*exports, package / "lib/libtwincv_wheel.so").split():
        assert re.match("_ZNK?6twincv(?!8internal)", symbol)


def test_the_cmake_consumer_with_clang_and_no_toolkit(source, frame, tmp_path):
    def build(project, folder, option):
        run("cmake", "-S", project, "-B", folder, option, environment={"CUDA_HOME": str(tmp_path)})
        run("cmake", "--build", folder, "--parallel", os.cpu_count())

    build(source, tmp_path / "library", f"-DCMAKE_CXX_COMPILER={os.environ['TWINCV_CLANG']}++")
    run("cmake", "--install", tmp_path / "library", "--prefix", tmp_path / "prefix")
    shutil.rmtree(tmp_path / "library")
    shutil.copytree(source / "examples/cmake_consumer", tmp_path / "consumer")
    build(tmp_path / "consumer", tmp_path / "build", f"-DCMAKE_PREFIX_PATH={tmp_path}/prefix")
    assert frame[1] in run(tmp_path / "build/letterbox")

    for version, found in (("0.1", True), ("1.0", False)):
        (tmp_path / version).mkdir()
        (tmp_path / version / "CMakeLists.txt").write_text(
            "cmake_minimum_required(VERSION 3.25)\nproject(probe CXX)\n"
            f'find_package(twincv {version} QUIET)\nmessage(STATUS "found ${{twincv_FOUND}}")\n'
        )
        folders = "-S", tmp_path / version, "-B", tmp_path / version
        assert f"found {found:d}" in run(
            "cmake", *folders, f"-DCMAKE_PREFIX_PATH={tmp_path}/prefix"
        )
    # So a later major version will not pass for this one.
    assert (
        "_MAJOR STREQUAL" in next(tmp_path.glob("prefix/*/cmake/twincv/*Version.cmake")).read_text()
    )

    prefix = tmp_path / "prefix"
    flags = f"-I{prefix}/include", f"-L{prefix}/lib", "-ltwincv", f"-Wl,-rpath,{prefix}/lib"
    run("g++", source / "examples/verify.cc", *flags, "-o", tmp_path / "verify")
    assert NOT_BUILT in run(tmp_path / "verify")


@pytest.fixture
def bazel(source, tmp_path):
    """Runs Bazel in a copy of the consumer, without a network."""
    consumer = shutil.copytree(source / "examples/bazel_consumer", tmp_path / "consumer")
    for name in ("WORKSPACE", "MODULE.bazel"):
        (consumer / name).write_text((consumer / name).read_text().replace("../..", str(source)))
    start = *os.environ["TWINCV_BAZEL"].splitlines(), "--batch", f"--output_base={tmp_path}/base"
    stand_ins = [
        f"--override_repository={folder.name}={folder}"
        for folder in (source / "bazel/stand_ins").iterdir()
    ]
    yield lambda command, *more: run(*start, command, *stand_ins, *more, cwd=consumer)
    run(*start, "clean", "--expunge", cwd=consumer)


def test_the_bazel_module(bazel, source, tmp_path):
    """Analyses the consumer with Bzlmod. Empty modules stand in for the registry's."""
    overrides = []
    for name in (
        "apple_support",
        "buildozer",
        "protobuf",
        "rules_java",
        "rules_license",
        "rules_proto",
        "zlib",
        "rules_cc",
        "rules_python",
        "platforms",
    ):
        stand_in = source / "bazel/stand_ins" / name
        if name == "platforms":
            stand_in = Path(bazel("info", "--noenable_bzlmod", "install_base").strip(), name)
        folder = tmp_path / "modules" / name
        shutil.copytree(stand_in, folder) if stand_in.exists() else folder.mkdir(parents=True)
        (folder / "MODULE.bazel").write_text(
            f'module(name = "{name}")\n' + HOST_PLATFORM * (name == "platforms")
        )
        overrides.append(f"--override_module={name}={folder}")
    (tmp_path / "consumer/WORKSPACE").unlink()
    bazel("build", "--enable_bzlmod", "--noenable_workspace", "--nobuild", *overrides, "//...")


def test_the_bazel_consumer(bazel, frame, tmp_path):
    flags = "--noenable_bzlmod", "--compilation_mode=opt", "--action_env=NVCC_APPEND_FLAGS"
    bazel("build", *flags, "--incompatible_disallow_empty_glob", "//...")
    for program in ("hash_frame", "hash_frame_cpu"):
        with frame[0].open() as pixels:
            assert run(tmp_path / "consumer/bazel-bin" / program, stdin=pixels).strip() == frame[1]
