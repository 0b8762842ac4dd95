"""Everything that differs between languages, in one table."""

from dataclasses import dataclass
from pathlib import Path

_CHECK_PYTHON = """\
import sys, traceback
try:
    compile(open(sys.argv[1], "rb").read(), sys.argv[1], "exec")
except (SyntaxError, ValueError) as error:
    sys.exit("".join(traceback.format_exception_only(type(error), error)))
"""
_LOCATE_PYTHON = "import sys; print(sys.executable, sys.prefix, sys.base_prefix, sep='\\n')"
_QUICK_JAVAC = ("-J-XX:TieredStopAtLevel=1", "-J-XX:+UseSerialGC", "-J-XX:-UsePerfData")
_C_INCLUDE = r'#\s*include\s*"([^"\n]+)"'


@dataclass(frozen=True)
class Language:
    """In `compile` and `run`, {tool} is the toolchain's program and {build} the build folder."""

    key: str
    title: str
    suffixes: tuple[str, ...]
    tool: str
    compile: tuple[str, ...]  # the source files follow
    run: tuple[str, ...]
    flush: str
    least: str  # the least program that builds
    entry_point: str = ""  # a pattern found only in a file where a program can start
    local_reference: str = ""  # a pattern whose group names another of the program's files
    link: tuple[str, ...] = ()
    locate: tuple[str, ...] = ()  # makes the tool print its real path or its root, then other folders it reads
    memory_flags: tuple[str, ...] = ()
    compiles_together: bool = False  # whether a folder's other files must be named to the compiler


# Java's and Node's heaps may pass the limit, so that resident memory decides as it does for all others.
# They grow in small steps, so that garbage is collected before it counts.
LANGUAGES = (
    Language(
        "c",
        "C",
        (".c",),
        "gcc",
        compile=("{tool}", "-O2", "-std=gnu17", "-o", "{build}/program"),
        link=("-lm", "-pthread"),
        run=("{build}/program",),
        flush="fflush(stdout);",
        least="#include <stdio.h>\nint main(void) {}",
        entry_point=r"\bmain\s*\(",
        local_reference=_C_INCLUDE,
        compiles_together=True,
    ),
    Language(
        "cpp",
        "C++",
        (".cpp", ".cc", ".cxx", ".c++", ".C"),
        "g++",
        compile=("{tool}", "-O2", "-std=gnu++2a", "-o", "{build}/program"),
        link=("-pthread",),
        run=("{build}/program",),
        flush="std::cout << std::endl; or fflush(stdout);",
        least="#include <vector>\nint main() {}",
        entry_point=r"\b(main|specialSort)\s*\(",
        local_reference=_C_INCLUDE,
        compiles_together=True,
    ),
    Language(
        "python",
        "Python",
        (".py", ".py3"),
        "python3",
        compile=("{tool}", "-I", "-S", "-c", _CHECK_PYTHON),
        run=("{tool}", "{source}"),
        flush="print(..., flush=True)",
        least="pass",
        locate=("-I", "-c", _LOCATE_PYTHON),
    ),
    Language(
        "java",
        "Java",
        (".java",),
        "javac",
        compile=("{tool}", *_QUICK_JAVAC, "-encoding", "UTF-8", "-proc:none", "-cp", "{build}", "-d", "{build}"),
        run=("{tool_folder}/java", "-XX:+UseSerialGC", "-XX:-UsePerfData", "-cp", "{build}", "{main_class}"),
        flush="out.flush();",
        least="class Least { public static void main(String[] arguments) {} }",
        entry_point=r"\b(void\s+main|specialSort)\s*\(",
        memory_flags=(
            "-Xss{stack_mib}m",
            "-Xms{young_mib}m",
            "-XX:MaxNewSize={young_mib}m",
            "-Xmx{heap_mib}m",
            "-XX:MinHeapFreeRatio=10",
        ),
        compiles_together=True,
    ),
    Language(
        "javascript",
        "JavaScript",
        (".js", ".mjs", ".cjs"),
        "node",
        compile=("{tool}", "--check"),
        run=("{tool}", "{source}"),
        flush='fs.writeSync(1, line + "\\n");',
        least=";",
        local_reference=r"""(?:require\(|from)\s*["'](\.[^"'\n]+)["']""",
        locate=("-p", "process.execPath"),
        memory_flags=(
            "--stack-size={stack_kib}",
            "--max-old-space-size={heap_mib}",
            "--initial-old-space-size={young_mib}",
            "--heap-growing-percent=30",
        ),
    ),
    Language(
        "rust",
        "Rust",
        (".rs",),
        "rustc",
        compile=("{tool}", "-O", "--edition=2021", "--crate-name=program", "-o", "{build}/program"),
        run=("{build}/program",),
        flush="out.flush().unwrap();",
        least="fn main() {}",
        entry_point=r"\bfn\s+main\s*\(",
        local_reference=r'(?:\bmod\s+|\binclude\w*!\s*\(\s*"|#\[path\s*=\s*")([^";{\s]+)',
        locate=("--print", "sysroot"),
    ),
    Language(
        "go",
        "Go",
        (".go",),
        "go",
        compile=("{tool}", "build", "-o", "{build}/program"),
        run=("{build}/program",),
        flush="writer.Flush()",
        least="package main\nfunc main() {}",
        entry_point=r"\bfunc\s+main\s*\(",
        locate=("env", "GOROOT"),
        compiles_together=True,
    ),
)
ENDINGS = ", ".join(language.suffixes[0] for language in LANGUAGES)
BY_KEY = {language.key: language for language in LANGUAGES}


def language_of(path: str | Path) -> Language | None:
    suffix = Path(path).suffix
    matches = (language for s in (suffix, suffix.lower()) for language in LANGUAGES if s in language.suffixes)
    return next(matches, None)
