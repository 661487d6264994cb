"""Compiles a user's function so that its whole numbers behave as Python's, or else it raises.

Left alone, numba takes `t ** -1` and `t // 0` to be 0, and lets products wrap at 64 bits.
"""

import operator
from collections.abc import Callable
from functools import cache
from numbers import Integral
from typing import Any

import numba
from llvmlite import ir as llvm
from numba import types
from numba.core import cgutils, ir
from numba.core.compiler import Compiler, DefaultPassBuilder
from numba.core.compiler_machinery import FunctionPass, register_pass
from numba.core.errors import ConstantInferenceError
from numba.core.ir_utils import build_definitions, get_definition, guard, replace_vars_inner
from numba.core.typed_passes import NopythonTypeInference
from numba.core.untyped_passes import MakeFunctionToJitFunction, RewriteDynamicRaises
from numba.extending import intrinsic, overload

from socialbandits.errors import require
from socialbandits.jit.guards import POWERS, PRODUCTS, SHIFTS, guards_for, guards_for_cast
from socialbandits.jit.inlining import FragmentCompiler

_INLINED: Any = {
    "error_model": "numpy",
    "forceinline": True,
    "no_cpython_wrapper": True,
    "_nrt": True,
}
_NO_TRY = "a compiled try does not catch arithmetic errors as Python's does; test with if instead"
_ANDS, _REMAINDERS = (operator.and_, operator.iand), (operator.mod, operator.imod)
_STEPS_OF_A_HASH = (
    *(*PRODUCTS, *SHIFTS, operator.add, operator.iadd, operator.sub, operator.isub),
    *(operator.xor, operator.ixor, operator.or_, operator.ior),
)


class GuardingCompiler(Compiler):
    """Compiles a user's function with guards on its whole-number arithmetic."""

    def define_pipelines(self) -> list:
        """Return numba's usual pipeline, with our three passes added."""
        pipeline = DefaultPassBuilder.define_nopython_pipeline(self.state)
        pipeline.add_pass_after(_InnerFunctions, RewriteDynamicRaises)
        pipeline.add_pass_after(_NegativePowers, _InnerFunctions)
        pipeline.add_pass_after(_Guards, NopythonTypeInference)
        pipeline.finalize()
        return [pipeline]


class CaughtCompiler(GuardingCompiler):
    """Compiles a function that has a `try`, or is called by one, refusing arithmetic that can fail.

    The `except` would miss an infinity that Python raises for, and would swallow a guard.
    """


@register_pass(mutates_CFG=True, analysis_only=False)
class _InnerFunctions(MakeFunctionToJitFunction):
    """Gives this compiler to the lambdas and inner functions that numba does not inline."""

    _name = "socialbandits_inner_functions"

    def run_pass(self, state: Any) -> bool:
        """Recompile each inner function with guards, and return whether anything changed."""
        made = [each for _, each in _expressions(state.func_ir) if each.value.op == "make_function"]
        changed = super().run_pass(state)
        for function in (each.value for each in made if isinstance(each.value, ir.Global)):
            function.value = numba.njit(pipeline_class=GuardingCompiler)(function.value.py_func)
        return changed


@register_pass(mutates_CFG=False, analysis_only=False)
class _NegativePowers(FunctionPass):
    """Makes a float of a power whose exponent is written with a minus, before types are found."""

    _name = "socialbandits_negative_powers"

    def __init__(self) -> None:
        super().__init__()

    def run_pass(self, state: Any) -> bool:
        """Replace each power that has a negative exponent by a call of `_negative_power`."""
        code = state.func_ir
        code._definitions = build_definitions(code.blocks)
        for block, statement in _expressions(code):
            operation, operands = _operation(code, statement.value)
            if operation in POWERS and len(operands) == 2 and _has_minus(code, operands[1]):
                function, power = (
                    _put_before(block, statement, ir.Global(each.__name__, each, statement.loc))
                    for each in (_negative_power, operation)
                )
                statement.value = ir.Expr.call(function, [power, *operands], (), statement.loc)
        code._definitions = build_definitions(code.blocks)
        return True


@register_pass(mutates_CFG=False, analysis_only=False)
class _Guards(FunctionPass):
    """Calls guards before the operations whose types need them, and leaves all else as it is."""

    _name = "socialbandits_guards"

    def __init__(self) -> None:
        super().__init__()

    def run_pass(self, state: Any) -> bool:
        """Insert the calls of guards before operations and stores into arrays."""
        code, kinds = state.func_ir, state.typemap
        code._definitions = build_definitions(code.blocks)
        read_whole = _read_whole(code)
        for block, statement in _expressions(code):
            operation, operands = _operation(code, statement.value)
            if operation is None:
                continue
            given = [_plain(kinds[each.name]) for each in operands]
            result = state.calltypes[statement.value].return_type
            may_wrap = statement.target.name not in read_whole
            checks = guards_for(operation, given, result, may_wrap)
            if isinstance(state.pipeline, CaughtCompiler):
                require(not (checks or _can_fail(operation)), _NO_TRY)
            for check in checks:
                operands = _named(state, block, statement, operands)
                _call_before(state, block, statement, _compiled(check), operands)
        for block, store in _statements(code, (ir.SetItem, ir.StaticSetItem)):
            item = getattr(kinds[store.target.name], "dtype", None)
            for check in guards_for_cast(_plain(kinds[store.value.name]), item):
                _call_before(state, block, store, _compiled(check), [store.value])
        code._definitions = build_definitions(code.blocks)
        return True


def _can_fail(operation: Any) -> bool:
    """Return whether Python may raise where compiled code gives an infinity or NaN."""
    is_math = getattr(operation, "__module__", None) == "math"
    return is_math or operation in (operator.truediv, operator.itruediv, _negative_power, *POWERS)


# Reading and writing numba's form of a function


def _statements(code: Any, sort: Any) -> list[tuple[Any, Any]]:
    """Return each statement of that sort in a function, with its block."""
    return [(block, each) for block in code.blocks.values() for each in block.find_insts(sort)]


def _expressions(code: Any) -> list[tuple[Any, Any]]:
    """Return each assignment of an expression in a function, with its block."""
    statements = _statements(code, ir.Assign)
    return [(block, each) for block, each in statements if isinstance(each.value, ir.Expr)]


def _operation(code: Any, expression: Any) -> tuple[Any, list]:
    """Return the operator or function that an expression applies, if known, and its operands."""
    if not isinstance(expression, ir.Expr):
        return None, []
    if expression.op in ("binop", "inplace_binop"):
        return expression.fn, [expression.lhs, expression.rhs]
    if expression.op == "call" and not (expression.kws or expression.vararg):
        return _constant(code, expression.func), list(expression.args)
    return None, []


def _plain(kind: Any) -> Any:
    """Return a numba type, less what is known of its value or of its being None."""
    return types.unliteral(kind.type if isinstance(kind, types.Optional) else kind)


def _constant(code: Any, variable: Any) -> Any:
    """Return a variable's value if it is a constant, or else None."""
    try:
        return code.infer_constant(variable)
    except ConstantInferenceError:
        return None


def _has_minus(code: Any, exponent: Any) -> bool:
    """Return whether an exponent is written with a minus, or is a negative whole constant."""
    source = guard(get_definition, code, exponent)
    if isinstance(source, ir.Expr) and source.op == "unary":
        return source.fn is operator.neg
    value = _constant(code, exponent)
    return isinstance(value, Integral) and int(value) < 0


def _read_whole(code: Any) -> set[str]:
    """Return the variables whose high bits may matter, unlike those of a hash that is masked."""
    waiting = []
    for block in code.blocks.values():
        for statement in block.body:
            if not isinstance(statement, ir.Assign):
                waiting += statement.list_vars()
            elif not (_masks(code, statement.value) or _passed_on(code, statement.value)):
                waiting += [each for each in statement.list_vars() if each is not statement.target]
    found = set()
    while waiting:
        if (name := waiting.pop().name) not in found:
            found.add(name)
            for source in code._definitions[name]:
                waiting += _passed_on(code, source)
    return found


def _masks(code: Any, value: Any) -> bool:
    """Return whether an expression keeps only low bits: an `&`, or a `%` by a power of two."""
    operation, operands = _operation(code, value)
    divisor = _constant(code, operands[-1]) if operation in _REMAINDERS else None
    return operation in _ANDS or (isinstance(divisor, int) and divisor.bit_count() == 1)


def _passed_on(code: Any, value: Any) -> list:
    """Return the variables whose high bits matter here only if the value's own do."""
    if isinstance(value, ir.Expr) and value.op == "phi":
        return [each for each in value.incoming_values if isinstance(each, ir.Var)]
    if isinstance(value, ir.Var):
        return [value]
    operation, operands = _operation(code, value)
    return operands if operation in _STEPS_OF_A_HASH else []


def _put_before(block: Any, statement: Any, value: Any) -> Any:
    """Assign a value to a new variable just before a statement, and return that variable."""
    variable = block.scope.redefine("guarding_", statement.loc)
    place = [id(each) for each in block.body].index(id(statement))  # equal statements may recur
    block.body.insert(place, ir.Assign(value, variable, statement.loc))
    return variable


def _named(state: Any, block: Any, statement: Any, operands: list) -> list:
    """Return the operands, with each unnamed array given a name so that numba keeps it."""
    names = {}
    for each in operands:
        if each.is_temp and isinstance(kind := state.typemap[each.name], types.Array):
            names[each.name] = _put_before(block, statement, each)
            state.typemap[names[each.name].name] = kind
    replace_vars_inner(statement.value, names)
    return [names.get(each.name, each) for each in operands]


def _call_before(state: Any, block: Any, statement: Any, check: Any, operands: list) -> None:
    """Insert a call of a guard before a statement, with its types, as typing is already done."""
    kinds = state.typemap
    function = _put_before(block, statement, ir.Global("guard", check, statement.loc))
    call = ir.Expr.call(function, operands, (), statement.loc)
    kinds[function.name] = kind = numba.typeof(check)
    given = [_plain(kinds[each.name]) for each in operands]
    state.calltypes[call] = state.typingctx.resolve_function_type(kind, given, {})
    kinds[_put_before(block, statement, call).name] = types.none


@cache
def _compiled(check: Callable) -> Any:
    """Return a guard as a numba function that is inlined into its caller."""
    return numba.njit(**_INLINED, pipeline_class=FragmentCompiler)(check)


# A power with a minus in its exponent


def _negative_power(power: Callable, base: Any, exponent: Any) -> Any:
    """Return `power(base, exponent)`; compiled, it gives a float for whole numbers."""
    return power(base, exponent)


@overload(_negative_power, jit_options=_INLINED, strict=False)
def _compiled_negative_power(power: Any, base: Any, exponent: Any) -> Callable:
    """Return numba's implementation of `_negative_power` for these types."""
    kinds = [_plain(base), _plain(exponent)]
    items = [getattr(each, "dtype", each) for each in kinds]
    if not all(isinstance(item, types.Integer | types.Boolean) for item in items):
        return lambda power, base, exponent: power(base, exponent)
    if items == kinds:
        return lambda power, base, exponent: _pow(1.0 * base, 1.0 * exponent)  # type: ignore[call-arg]
    return lambda power, base, exponent: (1.0 * base) ** exponent


@intrinsic
def _pow(_: Any, base: Any, exponent: Any) -> Any:
    """Call the C library's `pow`, as Python does. The compiler's shortcuts differ in the last
    digit.
    """

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        kind = llvm.FunctionType(llvm.DoubleType(), [llvm.DoubleType()] * 2)
        function = cgutils.get_or_insert_function(builder.module, kind, "pow")
        function.attributes.add("nobuiltin")
        return builder.call(function, values, attrs=("readnone", "nounwind"))

    return types.float64(base, exponent), generate
