"""Builds twincv as its users do, from a copy outside the checkout."""

import json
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

import twincv as tc

ROOT = Path(__file__).parents[2]
NVCC_HELP = subprocess.getoutput("nvcc --help")
# No kernel runs here, so one architecture without optimisation shows that CUDA builds. Nothing of
# ./dev's is passed on.
ENVIRONMENT = {
    **{name: value for name, value in os.environ.items() if not re.match("TWINCV_|PYTHONP", name)},
    "TWINCV_CUDA_ARCHITECTURES": "90",
    "NVCC_APPEND_FLAGS": "--Ofast-compile=max" if "--Ofast-compile" in NVCC_HELP else "",
}
if not any(map(shutil.which, ["micromamba", "mamba", "conda"])):  # They would fetch Highway.
    ENVIRONMENT |= dict.fromkeys(
        ["TWINCV_PREFIX_PATH", "CMAKE_PREFIX_PATH"], os.environ["TWINCV_PREFIX_PATH"]
    )
HOST_PLATFORM = 'use_repo(use_extension("//host:extension.bzl", "host_platform"), "host_platform")'
EXPORTS = "nm", "--dynamic", "--defined-only", "--format=just-symbols"
MODULES_OF_BAZEL_9 = [
    "apple_support",
    "buildozer",
    "highway",
    "nlohmann_json",
    "onetbb",
    "platforms",
    "protobuf",
    "rules_cc",
    "rules_java",
    "rules_license",
    "rules_python",
    "rules_shell",
    "zlib",
]
# It compiles sooner. The main build has every SIMD target.
ONE_TARGET = "-DHWY_COMPILE_ONLY_STATIC"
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


def check_c_and_rust(source, frame, include, lib, folder):
    """Both examples give Python's hashes, and the library has the header's functions alone."""
    tc.Preprocess.ultralytics().save(plan := folder / "plan.json")
    link = f"-L{lib}", "-ltwincv_c", f"-Wl,-rpath,{lib}"
    run(
        "cc",
        source / "tests/compatibility/c_api_1/interface.c",
        f"-I{include}",
        *link,
        "-o",
        folder / "interface",
    )
    run("cc", source / "examples/plan_hash.c", f"-I{include}", *link, "-o", folder / "in_c")
    rust = "rustc", "--edition", "2021", "-Dwarnings", link[0], f"-Clink-arg={link[2]}"
    run(*rust, source / "examples/plan_hash.rs", "-o", folder / "in_rust")
    for program in "in_c", "in_rust":
        with frame[0].open() as pixels:
            printed = run(folder / program, plan, 1366, 768, stdin=pixels)
        assert printed.split() == [json.loads(plan.read_text())["output_hash"], frame[1]]
    declared = re.findall(r"(twincv_\w+)\(", (include / "twincv_c.h").read_text())
    assert set(run(*EXPORTS, lib / "libtwincv_c.so").split()) == set(declared)


def test_the_wheel_from_a_git_url(source, photos, frame, tmp_path):
    build = "pip", "wheel", "--no-deps", "-w", tmp_path, f"git+file://{source}"
    build += ("-Ccmake.define.CMAKE_CXX_FLAGS_RELEASE=-O0",)  # It compiles sooner.
    launcher = sys.executable, ROOT / "tests/packaging/reuse_kernels.py", os.environ["TWINCV_BIN"]
    build += (f"-Ccmake.define.CMAKE_CUDA_COMPILER_LAUNCHER={';'.join(map(str, launcher))}",)
    run(
        sys.executable,
        "-m",
        *build,
        environment={
            "CUDAFLAGS": f"--use_fast_math --keep --keep-dir={tmp_path}",
            "CXXFLAGS": ONE_TARGET,
        },
    )
    kernels = [path.read_text() for path in tmp_path.glob("*.ptx")]
    assert any("div.rn.f32" in ptx for ptx in kernels) == (shutil.which("nvcc") is not None)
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
    assert run(*EXPORTS, extension).split() == ["PyInit__core"]
    for symbol in run(*EXPORTS, package / "lib/libtwincv_wheel.so").split():
        assert re.match("_ZNK?6twincv(?!8internal)", symbol)

    assert re.search(r"-manylinux_2_\d+_", next(tmp_path.glob("*.whl")).name)
    ask = "import twincv as tc; print(tc.get_include(), *map(tc.get_library, ['c', 'onnxruntime']))"
    include, library, operator = map(Path, run(tmp_path / "venv/bin/python", "-c", ask).split())
    check_c_and_rust(source, frame, include, library.parent, tmp_path)
    register = (
        f"import onnxruntime as o; o.SessionOptions().register_custom_ops_library('{operator}')"
    )
    run(sys.executable, "-c", register)


def test_the_cmake_consumer_with_clang_and_no_toolkit(source, frame, tmp_path):
    two_targets = "-DTWINCV_LEFT_OUT_TARGETS=HWY_SSE4+HWY_AVX3"
    environment = {"CUDA_HOME": str(tmp_path), "CXXFLAGS": two_targets}

    def build(project, folder, option):
        run("cmake", "-S", project, "-B", folder, option, environment=environment)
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
    check_c_and_rust(source, frame, prefix / "include", prefix / "lib", tmp_path)


@pytest.fixture(params=["missing", "old", "odd"])
def bad_toolkit(request, tmp_path):
    """An environment that names it, and a part of the message that it gets."""
    (home := tmp_path / "toolkit/bin").mkdir(parents=True)
    if request.param != "missing":
        release = "11.8" if request.param == "old" else "12.4"
        (home / "nvcc").write_text(
            f'#!/bin/sh\necho "release {release}, V"; [ "$1" = --version ]\n'
        )
        (home / "nvcc").chmod(0o755)
    messages = {"missing": "no nvcc", "old": "expected 12.1", "odd": "no libcudart|cannot build"}
    return {"CUDA_HOME": str(home.parent)}, messages[request.param]


def test_a_bad_toolkit_means_no_cuda(source, bad_toolkit, bazel, tmp_path, capfd):
    environment, message = bad_toolkit
    headers = f"-DCMAKE_PREFIX_PATH={os.environ['TWINCV_PREFIX_PATH'].replace(':', ';')}"
    assert re.search(
        message,
        run("cmake", "-S", source, "-B", tmp_path / "build", headers, environment=environment),
    )
    needs = bazel("cquery", "--noenable_bzlmod", "deps(//:hash_frame)", environment=environment)
    assert "//cuda:absent" in needs and re.search(message, capfd.readouterr().err)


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
    yield lambda command, *more, **options: run(
        *start, command, *stand_ins, *more, cwd=consumer, **options
    )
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
        "highway",
        "nlohmann_json",
        "onetbb",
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
    flags = "--enable_bzlmod", "--noenable_workspace", *overrides
    libraries = {"highway": "hwy", "nlohmann_json": "json", "onetbb": "tbb"}
    for name, target in libraries.items():
        (tmp_path / "modules" / name / "BUILD").write_text(
            f'cc_library(name = "{target}", visibility = ["//visibility:public"])'
        )
    needs = bazel("cquery", *flags, "deps(//...)")
    assert all(re.search(f"{name}~?//:{target}", needs) for name, target in libraries.items())
    assert not re.search("twincv_(highway|json|tbb)", needs)
    installed = [
        f"--@twincv//:{name}=@twincv//bazel:installed_{name}" for name in ("highway", "json", "tbb")
    ]
    needs = bazel("cquery", *flags, *installed, "deps(//...)")
    assert len(set(re.findall("twincv_(highway|json|tbb)//", needs))) == 3 and "onetbb" not in needs


def test_bazel_9_loads_every_package(source, tmp_path):
    """Bazel 9 has no rules of its own for C++. Those of the stand-in only take their arguments."""
    checkout = shutil.copytree(
        source, tmp_path / "checkout", ignore=shutil.ignore_patterns(".bazelrc")
    )
    home = Path(os.environ["TWINCV_BAZEL_9"])
    start = (
        home / "bin/bazel-real",
        f"--output_user_root={home}/share/bazel",
        "--batch",
        f"--output_base={tmp_path}/base",
    )
    flags = [
        f"--registry=file://{tmp_path}/registry",
        "--incompatible_autoload_externally=",
        "--lockfile_mode=off",
    ]
    (tmp_path / "registry").mkdir()
    for name in MODULES_OF_BAZEL_9:
        (folder := tmp_path / "modules" / name).mkdir(parents=True)
        (folder / "MODULE.bazel").write_text(f'module(name = "{name}")')
        flags.append(f"--override_module={name}={folder}")
    (rules := tmp_path / "modules/rules_cc/cc").mkdir()
    (rules / "BUILD").touch()
    (rules / "defs.bzl").write_text(
        "def cc_library(name, srcs = [], **_): native.filegroup(name = name, srcs = srcs)\n"
        "cc_binary, cc_test, CcInfo, cc_common = cc_library, cc_library, provider(), None\n"
    )
    packages = run(
        *start,
        "query",
        *flags,
        "--output=package",
        "//...",
        cwd=checkout,
        environment={"JAVA_HOME": str(home / "lib/jvm")},
    )
    expected = {
        "",
        "bazel",
        "bench",
        "c",
        "cli",
        "cuda",
        "cv",
        "io",
        "onnxruntime",
        "python",
        "tests",
    }
    assert set(packages.splitlines()) >= expected


def test_the_bazel_consumer_with_clang(bazel, source, frame, tmp_path):
    clang, header = os.environ["TWINCV_CLANG"], tmp_path / "headers.pch"
    alike = "-std=c++20", "-fPIC", "-fstack-protector", "-ffp-contract=off", "-fno-math-errno"
    with (source / "tools/precompiled.h").open() as text:
        run(
            clang,
            *alike,
            "-fpch-instantiate-templates",
            "-xc++-header",
            "-",
            "-o",
            header,
            stdin=text,
        )
    flags = "--noenable_bzlmod", f"--repo_env=CC={clang}", f"--copt={ONE_TARGET}", "--force_pic"
    flags += f"--per_file_copt=twincv/.*@-O0,-include-pch,{header}", "--sandbox_add_mount_pair=/tmp"
    program = tmp_path / "consumer/bazel-bin/hash_frame_cpu"
    for tbb in "on", "off":
        bazel("build", *flags, f"--define=twincv_tbb={tbb}", ":hash_frame_cpu")
        with frame[0].open() as pixels:
            assert run(program, stdin=pixels).strip() == frame[1]
        assert ("tbb" in run("ldd", program)) == (tbb == "on")


@pytest.mark.skipif(not shutil.which("nvcc"), reason="there is no CUDA toolkit")
def test_a_kernel_in_the_bazel_consumer(bazel, source, tmp_path):
    """The main build links them all. One shows that nvcc finds its files from another workspace."""
    bazel("build", "--noenable_bzlmod", "--incompatible_disallow_empty_glob", "--nobuild", "//...")
    copy = shutil.copytree(source, tmp_path / "twincv")
    for kernel in sorted(copy.glob("cuda/**/*.cu"), key=lambda path: path.stat().st_size)[1:]:
        kernel.unlink()
    flags = "--noenable_bzlmod", f"--override_repository=twincv={copy}"
    bazel("build", *flags, "@twincv//cuda:cuda_objects")
    assert list(tmp_path.glob("consumer/bazel-bin/external/twincv/cuda/*.cu.pic.o"))
