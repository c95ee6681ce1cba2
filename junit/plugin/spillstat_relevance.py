"""A pytest plugin that records which tests reach the GPU toolchain.

    pytest -p spillstat_relevance --relevance-out=relevance.json --junitxml=junit.xml
    spillstat junit summary junit.xml --relevance relevance.json

Every process appends what it sees to a journal at once, so nothing is lost when
an xdist worker dies. The main process turns the journals into the manifest.
"""

from __future__ import annotations

import builtins
import contextlib
import fnmatch
import functools
import importlib
import importlib.util
import inspect
import json
import os
import re
import shutil
import sys
import tempfile
from collections import defaultdict
from collections.abc import Generator, Iterable, Iterator
from pathlib import Path
from typing import Any, Callable

import pytest

LIBRARIES = [
    "comgr=amd_comgr", "hiprtc=hiprtc", "hip=amdhip64", "hsa=hsa-runtime",
    "cuda=libcuda", "nvrtc=nvrtc", "opencl=OpenCL",
]  # fmt: skip
PROGRAMS = [
    "hipcc", "hipconfig", "clang", "clang++", "clang-[0-9]*", "clang++-[0-9]*", "amdclang", "amdclang++",
    "opt", "llc", "lld", "ld.lld", "llvm-*", "roc-obj*", "rocprof*", "amdgpu-arch", "offload-arch",
    "nvcc", "ptxas",
]  # fmt: skip
PYTHON_CHILD = "spawn:py:"

# Where the arguments of each audit event hold the command line.
SPAWN_EVENTS = {"subprocess.Popen": 1, "os.system": 0, "os.exec": 1, "os.posix_spawn": 1, "os.spawn": 2}

# The words that can precede a program's name on a command line.
BEFORE_PROGRAM = re.compile(r"\w+=.*|-.*|[\d.]+\w?|!|\{|if|then|else|elif|do|while|until|env|exec|time|timeout|nice|s?ccache")

Hook = Generator[None, Any, None]

# Bound now, since a test may mock them.
dumps, write = json.dumps, os.write


class Recorder:
    """Watches one process, and credits what it sees to the scopes that are open."""

    def __init__(self, config: pytest.Config) -> None:
        self.root = config.rootpath.resolve()
        self.programs: list[str] = config.getini("relevance_programs")
        self.libraries: list[tuple[str, str]] = []
        self.imports: dict[str, str] = {}
        self.scopes: list[tuple[str, str]] = []
        self.seen: set[tuple[str, ...]] = set()
        self.journal: int | None = None
        self.waiting: list[bytes] = []
        self.active_imports: set[str] = set()  # modules whose import gave evidence

    def log(self, *record: str) -> None:
        if record in self.seen:
            return
        self.seen.add(record)
        self.waiting.append(dumps(record).encode() + b"\n")
        self.flush()

    def flush(self) -> None:
        if self.journal is not None:
            lines, self.waiting = self.waiting, []
            with contextlib.suppress(OSError):  # a test without its "done" is unmeasured
                write(self.journal, b"".join(lines))

    def open(self, folder: str) -> None:
        self.journal = tempfile.mkstemp(dir=folder)[0]
        self.flush()

    def note(self, evidence: str) -> None:
        for kind, name in self.scopes:
            self.log(kind, name, evidence)
        frame = inspect.currentframe()
        while frame is not None:
            if frame.f_code.co_name == "<module>":
                self.active_imports.add(frame.f_globals.get("__name__", "__main__"))
            frame = frame.f_back

    @contextlib.contextmanager
    def scope(self, kind: str, name: str, alone: bool = False) -> Iterator[None]:
        outer = self.scopes
        self.scopes = [(kind, name)] if alone else [*outer, (kind, name)]
        try:
            yield
        finally:
            self.scopes = outer

    def each(self, config: pytest.Config, option: str, install: Callable[[str], None]) -> None:
        """Installs each line of an option. One that fails is reported, and breaks no test."""
        for line in config.getini(option):
            try:
                install(line)
            except Exception as error:
                self.log("error", f"{option} = {line}: {type(error).__name__}: {error}")

    def watch_process(self, config: pytest.Config) -> None:
        self.each(config, "relevance_libraries", lambda line: self.libraries.append(pair(line)))
        self.each(config, "relevance_imports", self.watch_import)
        sys.addaudithook(self.audit)

    def audit(self, event: str, args: tuple[Any, ...]) -> None:
        if not self.scopes or (event != "ctypes.dlopen" and event not in SPAWN_EVENTS):
            return
        try:
            if event in SPAWN_EVENTS:
                self.spawned(args[SPAWN_EVENTS[event]], args[2] if event == "subprocess.Popen" else None)
                if event != "os.system":
                    self.spawned([args[SPAWN_EVENTS[event] - 1] or ""], None)  # the executable, whatever it is called
            elif args[0] is not None:
                name = os.path.basename(os.fsdecode(args[0]))
                for label, part in self.libraries:
                    if part in name:
                        self.note(f"dlopen:{label}")
        except Exception as error:
            self.log("error", f"watching {event}: {type(error).__name__}: {error}")

    def spawned(self, command: Any, folder: Any) -> None:
        if isinstance(command, (str, bytes, os.PathLike)):
            commands = shell_commands(os.fsdecode(command))
        else:
            words = [os.fsdecode(word) for word in command]
            scripts = [words[i + 1] for i in range(1, len(words) - 1) if re.fullmatch(r"-\w*c", words[i])]
            commands = shell_commands(scripts[0]) if scripts and words[0].endswith("sh") else [words]
        for words in commands:
            while words and BEFORE_PROGRAM.fullmatch(program(words[0])):
                words = words[1:]
            name = program(words[0]) if words else ""
            if any(fnmatch.fnmatchcase(name, pattern) for pattern in self.programs):
                self.note(f"spawn:{name}")
            elif name.startswith("python") and (target := self.own_script(words[1:], Path(os.fsdecode(folder or ".")))):
                self.note(PYTHON_CHILD + target)

    def own_script(self, args: list[str], folder: Path) -> str | None:
        """Returns the script or module that Python is to run, if it is the project's."""
        for i, arg in enumerate(args):
            if arg == "-c":  # it may import anything
                return arg
            if arg == "-m" and i + 1 < len(args):
                top = args[i + 1].partition(".")[0]
                spec = importlib.util.find_spec(top)
                places = [self.root / top, self.root / f"{top}.py", *([Path(spec.origin)] if spec and spec.origin else [])]
                return args[i + 1] if any(self.owns(place) for place in places) else None
            if arg.endswith(".py"):
                return Path(arg).name if self.owns(folder / arg) else None
        return None

    def owns(self, path: Path) -> bool:
        path = path.resolve()
        return path.exists() and self.root in path.parents and "site-packages" not in path.parts

    def watch_import(self, line: str) -> None:
        """Sees every import of a module. An audit hook would see only the first."""
        label, module = pair(line)
        if not self.imports:
            for owner, name in ((builtins, "__import__"), (importlib, "import_module")):
                setattr(owner, name, self.importing(getattr(owner, name)))
        self.imports[module] = label

    def importing(self, original: Callable[..., Any]) -> Callable[..., Any]:
        @functools.wraps(original)
        def wrapper(name: str, *args: Any, **kwargs: Any) -> Any:
            module = original(name, *args, **kwargs)
            members = kwargs.get("fromlist", args[2] if len(args) > 2 else None) or ()
            loaded = getattr(module, "__name__", name)
            for candidate in (name, loaded, *(f"{loaded}.{member}" for member in members)):
                for watched, label in self.imports.items():
                    if f"{candidate}.".startswith(f"{watched}."):
                        self.note(label)
            return module

        return wrapper

    def watch_calls(self, line: str) -> None:
        """Wraps "module:function", whose first argument may choose among "label=regex"."""
        target, *choices = line.split()
        labels = [(label, re.compile(regex)) for label, regex in map(pair, choices)]
        module, _, path = target.partition(":")
        *parents, name = path.split(".")
        owner = functools.reduce(getattr, parents, importlib.import_module(module))
        stored = inspect.getattr_static(owner, name)
        original = stored.__func__ if isinstance(stored, (staticmethod, classmethod)) else stored
        if not inspect.isroutine(original):  # a wrapper would not be one, say, to set argtypes on
            raise TypeError(f"{path} is not a function")
        skip = 1 if inspect.isclass(owner) and not isinstance(stored, staticmethod) else 0

        @functools.wraps(original)
        def wrapper(*args: Any, **kwargs: Any) -> Any:
            first = args[skip] if len(args) > skip else ""
            subject = first if isinstance(first, str) else str(getattr(first, "__name__", ""))
            self.note("call:" + next((label for label, regex in labels if regex.search(subject)), "native"))
            return original(*args, **kwargs)

        setattr(owner, name, wrapper if stored is original else type(stored)(wrapper))
        for loaded in list(sys.modules.values()):  # those that have imported it by name
            if getattr(loaded, "__dict__", {}).get(name) is original:
                setattr(loaded, name, wrapper)

    @pytest.hookimpl(hookwrapper=True)
    def pytest_make_collect_report(self, collector: pytest.Collector) -> Hook:
        with self.scope("path", str(collector.path), alone=True):
            yield

    def pytest_collection_finish(self, session: pytest.Session) -> None:
        prefix = getattr(session.config.option, "junitprefix", None)
        for item in session.items:
            self.log("collected", item.nodeid, junit_key(item.nodeid, prefix), str(item.path), *getattr(item, "fixturenames", ()))
        # Only the first file to import a module runs its code, and the others rely on that too.
        for path, module in {item.path: getattr(item, "module", None) for item in session.items}.items():
            for value in list(vars(module).values()) if module else ():
                origin = value.__name__ if inspect.ismodule(value) else inspect.getattr_static(value, "__module__", None)
                if inspect.isfunction(value):
                    origin = value.__module__
                if isinstance(origin, str) and origin in self.active_imports - {"__main__"}:
                    self.log("path", str(path), f"import:{origin}")

    def pytest_runtest_teardown(self, item: pytest.Item) -> None:
        self.log("uses", item.nodeid, *getattr(getattr(item, "_request", None), "fixturenames", ()))  # with getfixturevalue's

    def pytest_keyboard_interrupt(self) -> None:
        self.log("error", "the run was interrupted, so tests may be missing")

    @pytest.hookimpl(hookwrapper=True)
    def pytest_fixture_setup(self, fixturedef: Any) -> Hook:
        with self.scope("fixture", fixturedef.argname) if fixturedef.scope != "function" else contextlib.nullcontext():
            yield

    @pytest.hookimpl(hookwrapper=True)
    def pytest_runtest_protocol(self, item: pytest.Item) -> Hook:
        with self.scope("test", item.nodeid, alone=True):
            yield
        self.log("done", item.nodeid)


class Writer:
    """Lives in the main process, and writes the manifest when the run ends."""

    def __init__(self, out: Path) -> None:
        self.out = out
        self.journals = tempfile.mkdtemp(prefix="spillstat-")
        out.unlink(missing_ok=True)  # if this run dies, an old manifest must not stand in

    @pytest.hookimpl(optionalhook=True)
    def pytest_configure_node(self, node: Any) -> None:
        node.workerinput["spillstat_journals"] = self.journals

    def pytest_unconfigure(self) -> None:
        records = []
        for journal in sorted(Path(self.journals).iterdir()):
            # The last piece is empty, or was cut by the death of a worker.
            records += [json.loads(line) for line in journal.read_bytes().split(b"\n")[:-1]]
        shutil.rmtree(self.journals, ignore_errors=True)
        self.out.parent.mkdir(parents=True, exist_ok=True)
        temporary = self.out.with_name(f".{self.out.name}.{os.getpid()}")
        temporary.write_text(json.dumps(manifest(records), indent=1, sort_keys=True) + "\n", encoding="utf-8")
        temporary.replace(self.out)


def manifest(records: Iterable[list[str]]) -> dict[str, Any]:
    """Gives each collected test its tier."""
    found: dict[str, dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
    collected: dict[str, list[str]] = {}
    for kind, name, *rest in records:
        if kind == "collected":
            collected[name] = rest
        else:
            found[kind][name].update(rest)

    capable = set()
    for node, (_, file, *fixtures) in collected.items():
        shared = [found["path"].get(str(place)) for place in (Path(file), *Path(file).parents)]
        shared += [found["fixture"].get(name) for name in (*fixtures, *found["uses"].get(node, ()))]
        if found["test"].get(node) or any(shared):
            capable.add(file)

    tests = {}
    for node, (key, file, *_) in collected.items():
        evidence = sorted(found["test"].get(node, ()))
        if any(not item.startswith(PYTHON_CHILD) for item in evidence):
            tier = "compiler"
        elif file in capable:
            tier = "compiler-capable"
        else:
            tier = "logic" if node in found["done"] else "unmeasured"
        tests[key] = {"tier": tier, "evidence": evidence}
    return {"version": 1, "tests": tests, "install_errors": sorted(found["error"])}


def junit_key(node: str, prefix: str | None) -> str:
    """Returns the classname, a tab and the name, as --junitxml writes them."""
    path, bracket, parameters = node.partition("[")
    file, *names = path.split("::")
    parts = [re.sub(r"\.py$", "", re.sub(r"[/\\]", ".", file)), *names]
    return ".".join([prefix, *parts[:-1]] if prefix else parts[:-1]) + "\t" + parts[-1] + bracket + parameters


def pair(text: str) -> tuple[str, str]:
    label, equals, value = (part.strip() for part in text.partition("="))
    if not (label and equals and value):
        raise ValueError(f"{text!r} is not LABEL=VALUE")
    return label, value


def program(word: str) -> str:
    return word if "=" in word else re.sub(r"\.exe$", "", os.path.basename(word))


def shell_commands(line: str) -> list[list[str]]:
    """Splits a shell line roughly: enough to see which programs it starts."""
    return [[word.strip("\"'") for word in command.split()] for command in re.split(r"[;&|()`\n]", line)]


RECORDER = pytest.StashKey[Recorder]()


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addoption("--relevance-out", metavar="FILE", help="write which tests reached the toolchain to FILE")
    parser.addini("relevance_libraries", "LABEL=TEXT for each library whose loading is evidence", "linelist", LIBRARIES)
    parser.addini("relevance_programs", "patterns for the programs whose start is evidence", "args", PROGRAMS)
    parser.addini("relevance_imports", "LABEL=MODULE for each module whose import is evidence", "linelist", [])
    parser.addini("relevance_calls", "MODULE:FUNCTION [LABEL=REGEX...] for each gateway to native code", "linelist", [])


def output_path(options: Any) -> str | None:
    out: str | None = getattr(options, "relevance_out", None)
    return out or os.environ.get("SPILLSTAT_RELEVANCE_OUT") or os.environ.get("ROCKE_RELEVANCE_OUT")


@pytest.hookimpl(hookwrapper=True)
def pytest_load_initial_conftests(early_config: pytest.Config) -> Hook:
    """Starts before the first conftest.py, whose doings concern every file."""
    if not output_path(early_config.known_args_namespace):
        yield
        return
    recorder = early_config.stash[RECORDER] = Recorder(early_config)
    recorder.watch_process(early_config)
    with recorder.scope("path", str(early_config.rootpath)):
        yield


def pytest_configure(config: pytest.Config) -> None:
    out = output_path(config.option)
    if not out:
        return
    if RECORDER not in config.stash:  # loaded by a conftest.py, not by -p
        config.stash[RECORDER] = Recorder(config)
        config.stash[RECORDER].watch_process(config)
    recorder = config.stash[RECORDER]
    recorder.each(config, "relevance_calls", recorder.watch_calls)  # conftest.py has set the path by now

    journals = getattr(config, "workerinput", {}).get("spillstat_journals")
    if journals is None:
        writer = Writer(config.invocation_params.dir / out)
        config.pluginmanager.register(writer)
        journals = writer.journals
    if os.path.isdir(journals):  # not on a worker on another host, whose tests stay without an entry
        recorder.open(journals)
    config.pluginmanager.register(recorder)


@pytest.hookimpl(trylast=True)
def pytest_sessionfinish(session: pytest.Session) -> None:
    """Copies the JUnit report, which pytest has just written, to where spillrun looks for it."""
    config = session.config
    wanted, given = os.environ.get("SPILLSTAT_JUNIT_COPY"), getattr(config.option, "xmlpath", None)
    if wanted and given and not hasattr(config, "workerinput"):
        written = config.invocation_params.dir / os.path.expanduser(os.path.expandvars(given))
        with contextlib.suppress(OSError):  # it is the same file, or spillrun will say that there is none
            shutil.copyfile(written, wanted)
