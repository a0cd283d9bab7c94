"""Each test starts in an empty folder of its own, which holds the files that follow its `//--- name` lines."""

import os
import shutil
import subprocess
import sys

import lit.formats

config.name = "texmigrate"
config.suffixes = [".test"]
config.test_source_root = os.path.dirname(__file__)
config.test_exec_root = os.path.join(config.build_dir, "test")
# The empty .git makes the folder a project of its own.
prepare = "rm -rf %t && { ! grep -q '^//--- ' %s || split-file %s %t; } && mkdir -p %t/.git && cd %t"
config.test_format = lit.formats.ShTest(execute_external=True, preamble_commands=[prepare])

folders = [f"{config.build_dir}/bin", f"{config.build_dir}/test/bin", os.path.dirname(config.nvcc)]
# conda-forge keeps FileCheck and its kin apart.
llvm_folders = [config.llvm_tools_dir, f"{config.llvm_tools_dir}/../libexec/llvm"]
config.environment["PATH"] = os.pathsep.join([*folders, os.environ["PATH"], *llvm_folders])
config.environment["HOME"] = os.environ.get("HOME", "")
config.environment["PYTHONDONTWRITEBYTECODE"] = "1"
config.substitutions += [
    ("%convert", f"{sys.executable} {config.test_source_root}/Tools/convert.py"),
    ("%cases", f"{sys.executable} {config.test_source_root}/GPU/cases.py"),
    ("%exits", f"{config.test_source_root}/Tools/exits"),
    ("%python", sys.executable),
    ("%root", config.source_dir),
    ("%build", config.build_dir),
    ("%cuda_include", config.cuda_include),
    ("%llvm", config.llvm_tools_dir),
]

if shutil.which("nvidia-smi") and subprocess.run(["nvidia-smi", "-L"], capture_output=True).returncode == 0:
    config.available_features.add("gpu")
# Before 0.8, Neovim cannot create a file in a new folder.
has_neovim = ["nvim", "--headless", "--clean", "-c", "exe has('nvim-0.8') ? 'quit' : 'cquit'"]
if shutil.which("nvim") and subprocess.run(has_neovim, capture_output=True).returncode == 0:
    config.available_features.add("neovim")
if shutil.which("node") and int(subprocess.check_output(["node", "-p", "parseInt(process.versions.node)"])) >= 20:
    config.available_features.add("node20")
if shutil.which("dpkg-shlibdeps"):
    config.available_features.add("dpkg")
if config.sanitized:
    config.available_features.add("sanitized")
    # The tool leaves its memory to the end of the process, and so does a parse that is abandoned.
    config.environment["ASAN_OPTIONS"] = "detect_leaks=0:allow_user_poisoning=0:detect_container_overflow=0"
if "CUDA11_NVCC" in os.environ:
    config.available_features.add("cuda11")
    config.substitutions.append(("%nvcc11", os.environ["CUDA11_NVCC"]))
for name in ("npm_config_registry", "NPM_CONFIG_REGISTRY", "NODE_EXTRA_CA_CERTS", "HTTPS_PROXY", "https_proxy"):
    if name in os.environ:
        config.environment[name] = os.environ[name]
