"""What the tests of --compiler-traces share."""
import shutil

from harness import BUILD, FIXTURES, missing, need, record, summary

CLANGS = ["clang-14", "clang-16", "clang-19"]
COMPILERS = ["gcc", *CLANGS]


def copy_project(work):
    shutil.copytree(FIXTURES / "compiler_traces" / "project", work, dirs_exist_ok=True)


def need_compiler(compiler):
    need(compiler)
    if compiler == "gcc" and not (BUILD / "preload" / "toolprof_gcc.so").exists():
        missing("the GCC plugin")


def record_timed(*command, flags=(), **options):
    return record(*command, flags=["--compiler-traces", "--sample", "none", *flags], **options)


def costs(kind, trace="build.toolprof"):
    """By name; a header by its base name."""
    largest = summary(trace)["compiler"][kind]["largest"]
    return {cost["name"].split("/")[-1]: cost for cost in largest}


def notes():
    return [note for note in summary()["notes"] if "compiler timings" in note]
