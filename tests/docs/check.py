"""Runs the manual's examples as they stand, so that a stale one fails.

check.py pages|commands PROGRAM
check.py cpp PROGRAM COMPILER [FLAGS AND LIBRARIES...]
"""

import array
import ast
import csv
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import inputs
from pages import ROOT, Example, anchors, examples, links, pages, prose, read, stated_defaults

# The examples that are not run here: how each starts, the file that covers it, and words in that
# file which name the test.
ELSEWHERE = {
    "./run test": (".ci/run", "./run test"),
    "./run build -DCALOTYPE_SCHEDULES=": ("tests/package/subproject.sh", "-DCALOTYPE_SCHEDULES="),
    "cmake --build build --target calotype_show_": (
        "tests/tune/command_test.cpp",
        "ShowWhatAScheduleGave",
    ),
    "cmake --install build": ("tests/package/installed.sh", "unpack)"),
    "find_package(Calotype REQUIRED)\ntarget_link_libraries(app PRIVATE Calotype::edges)": (
        "tests/package/installed.sh",
        "opencv_edges)",
    ),
    "image(x, y)    = sum": ("tests/convolve/convolver_test.cpp", "reference.hpp"),
}
PYTHON_PAGE = "docs/python.md"  # The module's own tests run its Python.

# A quick row of `bench` for each pipeline, on the CPU.
QUICK_ROWS = {
    "edges": "481x321",
    "convolve": "A",
    "clean": "F512",
    "dic": "W1s",
    "lines": "detection",
}
OPTIONS_OF_OTHER_PROGRAMS = {"--build", "--cflags", "--install", "--libs"}

CALL = re.compile(r"(\S*/)?calotype ")
MPI_CALL = re.compile(r"(mpirun|srun) .*?(\S*/)?calotype-mpi ")


class ExampleError(Exception):
    """An example does not do what its page says."""


class Shell:
    """Runs commands in one folder, where the program is `calotype` and `build/bin/calotype`."""

    def __init__(self, program: Path, folder: Path) -> None:
        self.program = program
        self.folder = folder
        (folder / "build").mkdir(parents=True)
        (folder / "build/bin").symlink_to(program.parent)

    def attempt(self, command: str) -> subprocess.CompletedProcess[str]:
        environment = dict(os.environ, PATH=f"{self.program.parent}:{os.environ['PATH']}")
        environment.pop("CALOTYPE_TEST_DATA", None)
        return subprocess.run(
            ["bash", "-eo", "pipefail", "-c", command],
            cwd=self.folder,
            env=environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=600,
            check=False,
        )

    def run(self, command: str) -> str:
        result = self.attempt(command)
        if result.returncode:
            output = result.stdout + result.stderr
            raise ExampleError(f"status {result.returncode} from: {command}\n{output}")
        return result.stdout

    def write(self, name: str, text: str) -> None:
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        (self.folder / name).write_text(text, encoding="utf-8")

    def gpus(self) -> int:
        return len(json.loads(self.run("calotype devices --json"))["gpus"])


def on_this_machine(command: str, gpus: int) -> str:
    if gpus:
        return re.sub(r"\bcuda:(\d+)", lambda match: f"cuda:{int(match[1]) % gpus}", command)
    return re.sub(r"\bcuda(:\d+)?", "cpu", command).replace("-resident", "")


def bounded(command: str) -> str:
    """Fills in a synopsis, and cuts `bench` and `tune` short."""
    command = re.sub(r" \[--device [^]]*\]", "", command)
    command = re.sub(r"\[(--[^]]*)\]", r"\1", command).replace(",...", "").replace("=MS", "=100")
    outer, dashes, inner = command.partition(" -- ")
    words = outer.split()
    if words[1] == "bench":
        outer = re.sub(r" --seconds \S+", "", outer) + " --seconds 0"
        if not inner and "--workload" not in words:
            named = [word for word in words if word in QUICK_ROWS] or QUICK_ROWS
            outer += "".join(f" --workload {QUICK_ROWS[pipeline]}" for pipeline in named)
    elif words[1] == "tune" and "--list" not in words:
        outer = re.sub(r" --(budget|candidates|kernel) \S+", "", outer)
        outer += " --kernel common_smooth --no-baselines --candidates 1"
        if "--step" not in words:  # Those end with their one candidate.
            outer += " --budget 0"
    return outer + dashes + inner


def run_command(shell: Shell, example: Example) -> None:
    shell.run(bounded(on_this_machine(example.text, shell.gpus())))


def run_on_local_ranks(shell: Shell, example: Example) -> None:
    """The launcher's own options describe a cluster, so only the program's are kept."""
    launcher = "mpirun --oversubscribe --allow-run-as-root --host localhost:3 -n 3 calotype-mpi "
    shell.run(on_this_machine(MPI_CALL.sub(launcher, example.text), shell.gpus()))


def save_config(shell: Shell, example: Example) -> None:
    """Under the name in its first line, for a command that follows."""
    name = example.text.split()[1]
    if f"--config {name}" not in read(example.page):
        raise ExampleError(f"no command reads {name}")
    shell.write(name, example.text)


def read_edgel_list(shell: Shell, example: Example) -> None:
    shell.write("shown.edg", example.text)
    shell.run("calotype edges shown.edg -o again --format edg")
    again = (shell.folder / "again/shown.edg").read_text()
    if re.sub(r"# Format.*", "", again).split() != example.text.split():
        raise ExampleError(f"the program writes it as:\n{again}")


def generate(shell: Shell, name: str, schedule: str) -> str:
    """The command that the build runs for a schedule file of the user's."""
    shell.write(name, schedule)
    generator = shell.program.parents[1] / "libexec/calotype/common_smooth"
    shipped = ROOT / "schedules/generic/common_smooth.json"
    return shlex.join([str(generator), "build", "generic", "generated", str(shipped), name])


def build_schedule(shell: Shell, example: Example) -> None:
    shell.run(generate(shell, "common_smooth.json", example.text))


def provoke_refusal(shell: Shell, example: Example) -> None:
    name, knob, value = re.findall(r'(\S+): error: knob "(\w+)" is (\d+)', example.text)[0]
    schedule = json.dumps({"format": 1, "knobs": {knob: int(value)}})
    message = shell.attempt(generate(shell, name, schedule)).stderr
    if example.text.strip() not in message:
        raise ExampleError(f"the message is: {message}")


class Rows(list[Any]):
    """The rows of an .npy file, which a list can index as in NumPy."""

    def __init__(self, path: Path) -> None:
        header, _, data = path.read_bytes()[10:].partition(b"\n")
        layout = ast.literal_eval(header.decode())
        values = array.array({"<f4": "f", "<i4": "i"}[layout["descr"]], data)
        if len(layout["shape"]) == 1:
            super().__init__(values)
        else:
            columns = layout["shape"][1]
            super().__init__(values[at : at + columns] for at in range(0, len(values), columns))

    def __getitem__(self, index: Any) -> Any:
        return [self[i] for i in index] if isinstance(index, list) else super().__getitem__(index)


def index_contour(shell: Shell, example: Example) -> None:
    shell.run("calotype edges photo.png -o arrays --contours --format npy,csv")
    folder = shell.folder / "arrays"
    files = {"edgels": "edgels", "members": "contour_members", "starts": "contour_starts"}
    arrays = {name: Rows(folder / f"photo.{suffix}.npy") for name, suffix in files.items()}
    found = [edgel[0] for edgel in eval(example.text, {"c": 1, **arrays})]
    table = csv.DictReader((folder / "photo.contours.csv").read_text().splitlines())
    wanted = [float(row["x"]) for row in table if row["contour"] == "1"]
    if len(found) != len(wanted) or max(map(abs, map(float.__sub__, found, wanted))) > 1e-4:
        raise ExampleError("that is not the contour of the CSV file")


Runner = Callable[[Shell, Example], None]


def runner_of(example: Example) -> Runner | None:
    if example.language == "sh":
        if MPI_CALL.match(example.text):
            return run_on_local_ranks
        return run_command if CALL.match(example.text) else None
    if example.language == "text" and ": error: knob" in example.text:
        return provoke_refusal
    if example.language == "python" and example.text.startswith("edgels["):
        return index_contour
    readers = {"ini": save_config, "edg": read_edgel_list, "json": build_schedule}
    return readers.get(example.language)


def is_covered(example: Example) -> bool:
    return (
        runner_of(example) is not None
        or example.language == "cpp"
        or example.text == "./run demo"  # It makes the inputs.
        or (example.page, example.language) == (PYTHON_PAGE, "python")
        or example.text.startswith(tuple(ELSEWHERE))
    )


def all_examples() -> list[Example]:
    return [example for page in pages() for example in examples(page)]


def uncovered_examples() -> Iterator[str]:
    found = all_examples()
    for example in found:
        if not is_covered(example):
            yield f"{example}\nis neither run nor listed in ELSEWHERE"
    for start, (test, words) in ELSEWHERE.items():
        if not any(example.text.startswith(start) for example in found):
            yield f"ELSEWHERE: no example starts with {start!r}"
        if not (ROOT / test).exists() or words not in read(test):
            yield f"ELSEWHERE: there is no {words!r} in {test}"


def broken_links(page: str) -> Iterator[str]:
    for link in links(page):
        path, _, anchor = link.partition("#")
        target = (ROOT / page).parent / path if path else ROOT / page
        if not target.exists() or (anchor and anchor not in anchors(str(target))):
            yield f"{page}: the link {link} leads nowhere"
    for path in re.findall(r"`((?:cuda|generators|host|runtime|tests)/[\w./]*)`", prose(page)):
        if not (ROOT / path).exists():
            yield f"{page}: there is no {path}"


def stale_options(page: str, helps: dict[str, str]) -> Iterator[str]:
    known = set(re.findall(r"--[\w-]+", " ".join(helps.values())))
    for code in re.findall(r"`([^`]*)`", prose(page)):
        if re.match(r"--|calotype |bench |tune ", code):
            for option in re.findall(r"--[a-z][a-z-]*[a-z](?![\w-])", code):
                if option not in known | OPTIONS_OF_OTHER_PROGRAMS:
                    yield f"{page}: no command has {option}"
    commands = set(re.findall(r"calotype (\w+)", read(page))) & set(helps)
    own_help = " ".join(" ".join(helps[command].split()) for command in commands)
    for name, default in stated_defaults(page):
        actual = re.findall(rf" --{name} [A-Z]+ (?:(?! --).)*?[\[; (]default ([^\])]+)", own_help)
        if actual and default not in actual:
            yield f"{page}: the default of --{name} is {actual[0]}, not {default}"


def check_pages(shell: Shell) -> Iterator[str]:
    overview = shell.run("calotype --help")
    commands = re.findall(r"^  (\w+)  ", overview, re.MULTILINE)
    helps = {command: shell.run(f"calotype {command} --help") for command in commands}
    yield from uncovered_examples()
    for page in pages():
        yield from broken_links(page)
        if page not in (PYTHON_PAGE, "docs/mpi.md"):  # They name pip's and mpirun's options.
            yield from stale_options(page, helps | {"": overview})
        if page != "README.md" and page not in links("README.md"):
            yield f"README.md does not link to {page}"


def check_commands(shell: Shell, mpi: bool) -> Iterator[str]:
    """Each page has a copy of the inputs to itself, and its examples run in order."""
    shell.run("calotype demo -o demo")
    inputs.make(shell.program, shell.folder / "demo", shell.folder / "inputs")

    def run_page(page: str) -> list[str]:
        own = Shell(shell.program, shell.folder / Path(page).stem)
        shutil.copytree(shell.folder / "inputs", own.folder, dirs_exist_ok=True)
        faults = []
        for example in examples(page):
            runner = runner_of(example)
            if runner and (mpi or runner is not run_on_local_ranks):
                try:
                    runner(own, example)
                except ExampleError as error:
                    faults.append(f"{example}\n{error}")
        shutil.rmtree(own.folder)
        return faults

    with ThreadPoolExecutor(2) as pool:
        for faults in pool.map(run_page, pages()):
            yield from faults


def check_cpp(shell: Shell, compiler: str, arguments: list[str]) -> Iterator[str]:
    """One translation unit, in which each snippet is a member function of a Setting."""
    snippets = [example for example in all_examples() if example.language == "cpp"]
    include = re.compile(r"^#include.*$", re.MULTILINE)
    source = [line for snippet in snippets for line in include.findall(snippet.text)]
    source += ["#include <cstdio>", '#include "tests/docs/setting.hpp"', "struct Page : Setting {"]
    calls = []
    for number, snippet in enumerate(snippets):
        body = include.sub("", snippet.text)
        if not shell.gpus():
            body = body.replace("Device::cuda(0)", "Device::cpu()")
        source += [f"void run{number}() {{", f'#line {snippet.line} "{snippet.page}"', body, "}"]
        calls += [
            f'std::fputs("{snippet.page}:{snippet.line}\\n", stderr);',
            f"page.uses = 0; page.run{number}();",
            'if (page.uses == 0) return std::fputs("gave no result", stderr), 1;',
        ]
    source += ["};", "int main() { Page page;", *calls, "}"]
    shell.write("snippets.cpp", "\n".join(source))
    headers = [f"-I{ROOT}", f"-I{ROOT}/host/include"]
    command = [compiler, "-std=c++20", *headers, "snippets.cpp", *arguments, "-O0", "-osnippets"]
    try:
        shell.run(shlex.join(command))
        shell.run("./snippets")
    except ExampleError as error:
        yield str(error)


def main(job: str, program_name: str, *compilation: str) -> int:
    program = Path(program_name).resolve()
    with tempfile.TemporaryDirectory(prefix="calotype-docs-") as scratch:
        shell = Shell(program, Path(scratch))
        if job == "pages":
            faults = list(check_pages(shell))
        elif job == "commands":
            mpi = program.with_name("calotype-mpi").exists() and bool(shutil.which("mpirun"))
            if not mpi:
                print("the commands under mpirun are left out: there is no MPI here")
            faults = list(check_commands(shell, mpi))
        else:
            faults = list(check_cpp(shell, compilation[0], list(compilation[1:])))
    print(*faults, sep="\n\n")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
