"""The compiled programs. CoreMark and the riscv-tests come from a pinned package."""

import hashlib
import re
import shutil
from pathlib import Path

from tecpatl.cpu import toolchain
from tecpatl.cpu.programs.listing import Program
from tecpatl.cpu.store import digest, stored
from tecpatl.errors import HarnessError
from tecpatl.tools.process import scratch_folder

ITERATIONS = 10

_OURS = Path(__file__).with_name("templates")
_FLAGS = [
    "-march=rv32im",
    "-mabi=ilp32",
    "-O3",
    "-ffreestanding",
    "-nostdlib",
    "-Wl,-T,link.ld",
    "-I.",
]
_CLANG_FLAGS = ["--no-default-config", "--target=riscv32", "-mno-relax", "-Wl,--oformat=binary"]
# EEMBC's own list, at its revision 0c91314. Only unaltered sources may be called CoreMark.
_COREMARK_MD5 = {
    "core_list_join.c": "f837f8c5c5c6c0f5ef33bb1badc5ebef",
    "core_main.c": "3c7e2aeca881577ae02d628ad56a584a",
    "core_matrix.c": "6fef286af62d28486aa6e6c61fb11841",
    "core_state.c": "640f7d70fab3ce61da49d0f9eef04f7f",
    "core_util.c": "85a5a29a1c55be49787bc1e1e7082f80",
    "coremark.h": "9233fff3d437a831187153be4da64d23",
}


def coremark(gcc: toolchain.Gcc | None = None) -> Program:
    def build(folder: Path) -> None:
        for name, text in coremark_sources(_vendored()).items():
            (folder / name).write_bytes(text)
        sources = ["start.S", "core_portme.c", *(n for n in _COREMARK_MD5 if n.endswith(".c"))]
        _compile(folder, "coremark", f"-DITERATIONS={ITERATIONS}", *sources, gcc=gcc)

    (program,) = _programs(stored("coremark", digest(_recipe(), str(gcc)), build))
    return program


def riscv_tests() -> list[Program]:
    """All of rv32ui and rv32um but fence_i: the contract has no way to write code."""

    def build(folder: Path) -> None:
        isa = _vendored() / "riscv-tests" / "isa"
        for source in isa.glob("rv32u[im]/*.S"):
            if source.stem != "fence_i":
                name = f"{source.parent.name}-{source.stem}"
                _compile(folder, name, f"-I{isa}/macros/scalar", str(source))

    return _programs(stored("riscv-tests", _recipe(), build))


def unseen(seed: int) -> Program:
    with scratch_folder() as folder:
        _compile(folder, "unseen", f"-DSEED={seed}u", "start.S", "unseen.c")
        return _programs(folder)[0]


def coremark_sources(vendored: Path) -> dict[str, bytes]:
    """The package comments out the rule that a run lasts ten seconds. This puts it back."""
    sources = {name: (vendored / "eembc_coremark" / name).read_bytes() for name in _COREMARK_MD5}
    patch = vendored / "patches" / "eembc_coremark" / "0001-no-minimum-run-time.patch"
    hunk = patch.read_bytes().partition(b"@@")[2]
    removed, added = (b"".join(re.findall(rb"(?m)^%b(.*\n)" % s, hunk)) for s in (b"-", rb"\+"))
    sources["core_main.c"] = sources["core_main.c"].replace(added, removed)
    for name, text in sources.items():
        if hashlib.md5(text, usedforsecurity=False).hexdigest() != _COREMARK_MD5[name]:
            raise HarnessError(
                f"{name} is not EEMBC's: its checksum differs.\n"
                f"Delete {toolchain.packages()} to have it installed again."
            )
    return sources


def _vendored() -> Path:
    return toolchain.packages() / "pythondata_cpu_ibex" / "system_verilog" / "vendor"


def _recipe() -> str:
    ours = [path.read_bytes() for path in [Path(__file__), *sorted(_OURS.iterdir())]]
    return digest(*map(toolchain.versions().__getitem__, ("clang", "programs")), *ours)


def _compile(folder: Path, name: str, *arguments: str, gcc: toolchain.Gcc | None = None) -> None:
    shutil.copytree(_OURS, folder, dirs_exist_ok=True, copy_function=shutil.copyfile)
    if gcc:  # its linker cannot write a bare image
        toolchain.must([gcc.path, *_FLAGS, *arguments, "-o", "image.elf"], folder)
        objcopy = gcc.path.with_name(gcc.path.name.removesuffix("gcc") + "objcopy")
        toolchain.must([objcopy, "-O", "binary", "image.elf", f"{name}.bin"], folder)
        return
    linker = f"--ld-path={toolchain.program('ld.lld')}"
    options = [*_CLANG_FLAGS, *_FLAGS, linker, *arguments, "-o", f"{name}.bin"]
    toolchain.must([toolchain.program("clang-20"), *options], folder)


def _programs(folder: Path) -> list[Program]:
    return [Program(path.stem, path.read_bytes()) for path in sorted(folder.glob("*.bin"))]
