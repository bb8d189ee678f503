"""Private hooks into Numba that shorten compiling. They change no result, and are skipped on other versions."""

# ruff: noqa: SLF001

from collections.abc import Iterator
from contextlib import contextmanager
from types import SimpleNamespace
from typing import Any

import llvmlite.binding as llvm
import numba

_TESTED = {(0, 68)}
_IDLE_PASSES = {"InlineClosureLikes", "InlineOverloads", "WithLifting"}  # No kernel has what they look for.
_signatures: dict[Any, Any] = {}


def shortcuts(is_kernel: bool) -> dict[str, Any]:
    """More options for `numba.njit`, for an entry point or for code that is only linked into one."""
    if numba.version_info.short not in _TESTED:
        return {}
    try:
        pipeline = _pipeline(is_kernel)
    except (ImportError, AttributeError):
        return {}
    # Kernels allocate nothing, so they need no reference counts.
    options = {"_nrt": False, "no_cfunc_wrapper": True, "no_rewrites": True, "no_cpython_wrapper": not is_kernel}
    return options | {"pipeline_class": pipeline}


def load_quickly(compiled: Any) -> None:
    """Before it reads a cached kernel, Numba imports all that compiling could need, which takes a quarter second."""
    if numba.version_info.short in _TESTED:
        compiled._cache.load_overload = compiled._cache._load_overload


@contextmanager
def _remembering_calls(context: Any) -> Iterator[None]:
    """Type inference asks for each call's signature again and again, and tries every overload each time."""
    if "resolve_function_type" in vars(context):  # This function is being compiled for its caller.
        yield
        return
    resolve = context.resolve_function_type

    def remembered(function: Any, arguments: Any, keywords: Any) -> Any:
        if keywords or isinstance(function, numba.types.RecursiveCall):
            return resolve(function, arguments, keywords)
        key = function, tuple(arguments)
        if _signatures.get(key) is None:
            _signatures[key] = resolve(function, arguments, keywords)
        return _signatures[key]

    context.resolve_function_type = remembered
    try:
        yield
    finally:
        del context.resolve_function_type


def _callees_first(library: Any, seen: set[Any]) -> list[Any]:
    seen.add(library)
    below = (each for each in getattr(library, "callees", ()) if each not in seen)
    return [*(found for each in below for found in _callees_first(each, seen)), library]


def _pipeline(is_kernel: bool) -> type:
    from numba.core import codegen, compiler

    class KernelLibrary(codegen.JITCodeLibrary):
        """One pass of the optimiser, which leaves the loops alone: they are vector code already."""

        callees: tuple[Any, ...] = ()

        def add_linking_library(self, library: Any) -> None:
            self.callees += (library,)

        def finalize(self) -> None:
            """Link each routine once, into the kernel alone. It must come after its callers, or LLVM drops it."""
            if is_kernel:
                for library in reversed(_callees_first(self, set())[:-1]):
                    super().add_linking_library(library)
            super().finalize()

        def _optimize_functions(self, module: Any) -> None:
            module.data_layout = self._codegen._data_layout

        def _optimize_final_module(self) -> None:
            tuning = llvm.create_pipeline_tuning_options(speed_level=2)
            tuning.loop_vectorization = tuning.slp_vectorization = tuning.loop_unrolling = False
            builder = llvm.create_pass_builder(self._codegen._tm, tuning)
            builder.getModulePassManager().run(self._final_module, builder)

    class RoutineLibrary(KernelLibrary):
        """No optimising and no machine code, which Numba would repeat in each caller and each caller's caller."""

        def _optimize_final_module(self) -> None:
            pass

        def _finalize_final_module(self) -> None:
            self._finalized = True

        def get_pointer_to_function(self, name: str) -> int:
            return 0

        @property
        def codegen(self) -> Any:
            return SimpleNamespace(set_env=lambda name, environment: None)

    class Pipeline(compiler.Compiler):
        def define_pipelines(self) -> Any:
            (manager,) = super().define_pipelines()
            manager.passes = [each for each in manager.passes if each[0].__name__ not in _IDLE_PASSES]
            manager.finalize()
            return [manager]

        def compile_extra(self, function: Any) -> Any:
            library = KernelLibrary if is_kernel else RoutineLibrary
            self.state.library = library(self.state.targetctx.codegen(), function.__qualname__)
            self.state.library.enable_object_caching()
            with _remembering_calls(self.state.typingctx):
                return super().compile_extra(function)

    return Pipeline
