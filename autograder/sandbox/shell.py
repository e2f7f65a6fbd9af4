"""A real IPython shell with no kernel round it: magics, `await`, plots and widgets work, and outputs are kept."""

import ast
import errno
import multiprocessing.process
import os
import re
import subprocess
import sys
import traceback
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from IPython.core.compilerop import CachingCompiler
from IPython.core.displayhook import DisplayHook
from IPython.core.displaypub import DisplayPublisher
from IPython.core.inputtransformer2 import TransformerManager
from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

from autograder.sandbox.compiling import as_meant
from autograder.sandbox.elsewhere import Elsewhere, one_import_each
from autograder.sandbox.kernel_parts import CellLoop, KernelStandIn
from autograder.sandbox.outputs import Capture, Outputs
from autograder.sandbox.refusals import OWN_FOLDERS, read_error
from autograder.sandbox.wire import Error, Failure, as_text

OUTPUTS = Outputs()
STDOUT, STDERR = Capture(OUTPUTS, "stdout"), Capture(OUTPUTS, "stderr")
LOOP = CellLoop()
CELL_FILE = "<ipython-input-"  # numba and others know a cell's code by this
_MAY_BE_MAGIC = re.compile(r"(?:^|=)[^\S\n]*[%!]|^[^\S\n]*[,;/]|\?", re.MULTILINE)
_MOST_FRAMES = 30
_MOST_SKIPPED = 50


def file_of(label: str) -> str:
    return CELL_FILE + label[1:]


def labelled(text: str) -> str:
    """A file name, or a message that holds some, with each cell under its label."""
    return text.replace(CELL_FILE, "<")


class _Results(DisplayHook):
    def write_output_prompt(self) -> None:
        pass

    def write_format_data(self, format_dict: dict[str, Any], md_dict: Any = None) -> None:
        OUTPUTS.display(format_dict, is_result=True)

    def finish_displayhook(self) -> None:
        self._is_active = False


class _Displays(DisplayPublisher):
    def publish(self, data: dict[str, Any], *_: Any, **__: Any) -> None:
        OUTPUTS.display(data)

    def clear_output(self, wait: bool = False) -> None:
        OUTPUTS.clear()


class _Compiler(CachingCompiler):
    label = "<cell>"

    def get_code_name(self, raw_code: str, transformed_code: str, number: int) -> str:
        return file_of(self.label)


class _Transformers(TransformerManager):
    def do_token_transforms(self, lines: list[str]) -> Any:
        """Looking for magics token by token takes longer than most cells take to run."""
        return super().do_token_transforms(lines) if _MAY_BE_MAGIC.search("\n".join(lines)) else lines


class Shell(InteractiveShell):
    failure: Failure | None = None
    meant: Mapping[str, str] = {}  # while the instructor's code runs
    offline = False  # a command has failed for want of the network, so what it would have fetched is missing
    sends_figures = False  # to the judge, undrawn, while this step runs
    end_of_step: Sequence[Callable[[], None]] = ()  # unlike IPython's events, an error in one is the step's own

    _elsewhere = Elsewhere()
    _skipped: list[Failure] | None = None  # None while a test runs: all of its statements count

    def run_labelled(self, label: str, source: str) -> list[Failure]:
        """Returns the errors of the statements that were passed over."""
        _Compiler.label, skipped = label, list[Failure]()
        self._skipped = skipped
        try:
            result = self.run_cell(source, store_history=True)
        finally:
            self._skipped = None
        if error := result.error_before_exec or result.error_in_exec:
            self.record(error, once=True)
        return skipped[:_MOST_SKIPPED]

    def start_afresh(self) -> None:
        self.reset(new_session=True)
        self.user_ns.update(__spec__=None, __doc__=None, __package__=None, __loader__=None)  # `spawn` reads them

    def move_to(self, work: str, home: str) -> None:
        OWN_FOLDERS[:] = work, home
        self.db = type(self.db)(home)  # `%cd` and `%store` write to it
        self.home_dir, self.starting_dir, self.user_ns["_dh"][:] = home, work, [work]
        vars(multiprocessing.process)["ORIGINAL_DIR"] = work  # where a spawned worker looks for modules
        # As in a kernel: after the standard library, before installed packages.
        place = next((i for i, entry in enumerate(sys.path) if entry.endswith("-packages")), len(sys.path))
        sys.path[place:place] = ["", work]

    def should_run_async(self, raw_cell: str, **known: Any) -> bool:
        """IPython compiles the cell an extra time to find out."""
        code = known.get("transformed_cell") or raw_cell
        return ("await" in code or "async" in code) and super().should_run_async(raw_cell, **known)

    def transform_ast(self, node: ast.AST) -> Any:
        as_meant(node, self.meant)
        return super().transform_ast(node)

    async def run_ast_nodes(self, nodelist: Any, *arguments: Any, **options: Any) -> Any:
        return await super().run_ast_nodes(list(one_import_each(nodelist)), *arguments, **options)

    async def run_code(self, code_obj: Any, result: Any = None, *, async_: bool = False) -> Any:
        """Runs one top-level statement. A true result ends the cell."""
        failed = await super().run_code(code_obj, result, async_=async_)
        error = result.error_in_exec if failed and result else None
        if error and self.failure and self._skipped is not None and self._elsewhere.excuses(code_obj, error):
            self._skipped.append(self.failure)
            self.failure = result.error_in_exec = None
            return False
        return failed

    def record(self, error: BaseException, once: bool = False) -> None:
        """Keep an error as a plain traceback: IPython's own takes longer to format than a notebook takes to run."""
        if once and self.failure:
            return
        if OUTPUTS.in_child and not isinstance(error, SystemExit):
            traceback.print_exception(error, file=STDERR)
        frames = [(frame.f_code.co_filename, line) for frame, line in traceback.walk_tb(error.__traceback__)]
        frames = [(name, line) for name, line in frames if name.startswith("<") and line]
        if isinstance(error, SyntaxError) and error.filename and error.lineno:
            frames.append((error.filename, error.lineno))
        if len(frames) > _MOST_FRAMES:
            frames = frames[:1] + frames[-_MOST_FRAMES:]
        ending = [as_text(line)[:2000].rstrip() for line in traceback.format_exception_only(error)[-10:]]
        ending = [labelled(line) for line in ending]
        message = ending[-1].partition(": ")[2].strip()
        self.failure = Failure(type(error).__name__, message, [(labelled(name), line) for name, line in frames])
        OUTPUTS.collect()
        self.failure.refused, self.failure.paths = read_error(error, OUTPUTS.from_outside, self.offline)
        if isinstance(error, MemoryError):
            self.failure.exhausted = "memory"
        elif isinstance(error, OSError) and error.errno == errno.EFBIG:
            self.failure.exhausted = "disk"
        stack = traceback.StackSummary.from_list([traceback.FrameSummary(*frame, "cell") for frame in frames])
        lines = [labelled(as_text(line)).rstrip().replace(", in cell", "") for line in stack.format()]
        OUTPUTS.items.append(Error(self.failure.type, message, lines + ending))

    def showtraceback(self, exc_tuple: Any = None, *_: Any, **__: Any) -> None:
        if error := exc_tuple[1] if exc_tuple else sys.exc_info()[1]:
            self.record(error)

    def showsyntaxerror(self, *_: Any, **__: Any) -> None:
        self.showtraceback()

    def _format_exception_for_storage(self, exception: BaseException, *_: Any, **__: Any) -> dict[str, Any]:
        return {"ename": type(exception).__name__, "evalue": "", "traceback": []}

    def ask_exit(self) -> None:
        raise SystemExit

    def enable_gui(self, gui: Any = None) -> None:
        pass

    def enable_matplotlib(self, gui: Any = None) -> Any:
        return super().enable_matplotlib("inline")  # there is no screen, whichever one is asked for

    def system(self, cmd: str) -> None:
        """`!command`, without the terminal that IPython would open for it."""
        command = self.var_expand(cmd, depth=1)
        with subprocess.Popen(
            command, shell=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, errors="replace"
        ) as process:
            while process.stdout and (text := process.stdout.read(8192)):
                sys.stdout.write(text)
                OUTPUTS.from_outside = (OUTPUTS.from_outside + text)[-4000:]
        self.user_ns["_exit_code"] = process.returncode

    def init_virtualenv(self) -> None:
        pass


def create_shell(home: str) -> Shell:
    os.environ["MPLBACKEND"] = "module://matplotlib_inline.backend_inline"
    config = Config({"HistoryManager": {"enabled": False}})  # its database would need a thread and a file
    config["IPKernelApp"] = Config()  # libraries such as tqdm know a notebook by it
    shell: Shell = Shell.instance(
        config=config,
        ipython_dir=home,
        displayhook_class=_Results,
        display_pub_class=_Displays,
        compiler_class=_Compiler,
    )
    Shell.__name__ = "ZMQInteractiveShell"  # code asks this to learn whether it is in a notebook
    shell.input_transformer_manager = _Transformers()
    _ = shell.db  # made on first use, which must not be in a slot
    vars(shell)["kernel"] = KernelStandIn(shell)
    LOOP.install()
    shell.run_line_magic("load_ext", "storemagic")
    for name in ("autosave", "clear"):  # a kernel's own magics, which only concern a screen
        shell.register_magic_function(lambda line: None, magic_name=name)
    return shell
