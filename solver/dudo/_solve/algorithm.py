"""The CFR family, as settings of one update."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from itertools import product
from numbers import Real
from typing import Any

from dudo._errors import DudoError

Constant = float | Callable[[int], float]

USUAL_HORIZON = 1000  # the iterations of a `Ramp`, where the solve has no limit on them
_MOST_GAMMA = 30  # Higher powers of t overflow the average.
# Where a user's functions are tried, to tell whether a checkpoint was made with the same ones.
_SAMPLE_T = sorted({round(1.1**power) for power in range(150)})  # from 1 to over a million
_SAMPLE_REGRETS = (-37.0, -0.7, -1e-3, 0.0, 2e-3, 0.3, 51.0)


@dataclass(frozen=True)
class Ramp:
    """A constant that goes from `start` to `end` in a straight line over `horizon` iterations, and stays there."""

    start: float
    end: float

    def __call__(self, t: int, horizon: int = USUAL_HORIZON) -> float:
        return self.start + (self.end - self.start) * min(t / horizon, 1.0)


_SAMPLED = "es-mccfr"
_CONSTANTS = ("alpha", "beta", "gamma", "prediction")
_NAMED: dict[str, tuple[Constant, ...]] = {
    "cfr": (math.inf, math.inf, 0.0, 0.0),  # Zinkevich, Johanson, Bowling and Piccione, 2007
    "cfr+": (math.inf, -math.inf, 1.0, 0.0),  # Tammelin, 2014
    "lcfr": (1.0, 1.0, 1.0, 0.0),  # Brown and Sandholm, 2019
    "dcfr": (1.5, 0.0, 2.0, 0.0),  # the same paper
    "dcfr+": (1.5, -math.inf, 4.0, 0.0),  # Xu, Li, Fu, Fu and Xing, 2022
    "pcfr+": (math.inf, -math.inf, 2.0, 1.0),  # Farina, Kroer and Sandholm, 2021
    "pdcfr+": (2.3, -math.inf, 5.0, 1.0),  # Xu, Li, Liu, Fu, Fu, Xing and Cheng, 2024
    "sapcfr+": (math.inf, -math.inf, 2.0, 1 / 3),  # Meng, Yang, Zhang, Ge and Gao, 2026
    "hs-dcfr": (Ramp(1, 4), Ramp(-1, -3), Ramp(30, 25), 0.0),  # Zhang, McAleer and Sandholm, 2024
    _SAMPLED: (math.inf, math.inf, 0.0, 0.0),  # Lanctot, Waugh, Zinkevich and Bowling, 2009
}


@dataclass(frozen=True, init=False, repr=False)
class Algorithm:
    """A named method, with any of its constants changed: `Algorithm("dcfr", gamma=3)`.

    In iteration t the seats take turns. Each adds the iteration's regret to its total, and then discounts it.
    A constant is a number, or a function of t, which counts from 1.

    Attributes:
        name: `cfr`, `cfr+`, `lcfr`, `dcfr`, `dcfr+`, `pcfr+`, `pdcfr+`, `sapcfr+`, `hs-dcfr` or `es-mccfr`. It
            supplies the constants that are not given.
        alpha: Positive regrets are multiplied by t^alpha / (t^alpha + 1). Infinity keeps them whole.
        beta: The same for negative regrets. Minus infinity sets them to zero.
        gamma: The sum behind the average strategy is multiplied by (t / (t + 1))^gamma. For a number, that gives
            iteration t the weight t^gamma.
        prediction: The next strategy is made from the total regret plus this multiple of the latest.
        update: Your own rule, in place of `alpha` and `beta`: a function `(regret, instant_regret, t)` of three
            numbers that returns the new regret. Numba must be able to compile it.
        simultaneous: Whether all seats learn from the same strategies, rather than each from the latest.
    """

    name: str
    alpha: Constant
    beta: Constant
    gamma: Constant
    prediction: Constant
    update: Callable[[float, float, float], float] | None
    simultaneous: bool

    def __init__(
        self,
        name: str = "cfr",
        *,
        alpha: Constant | None = None,
        beta: Constant | None = None,
        gamma: Constant | None = None,
        prediction: Constant | None = None,
        update: Callable[[float, float, float], float] | None = None,
        simultaneous: bool = False,
    ) -> None:
        key = name.strip().lower() if isinstance(name, str) else None
        if key not in _NAMED:
            raise DudoError(f"unknown algorithm {name!r}: choose from {', '.join(_NAMED)}")
        if update is not None and not callable(update):
            raise DudoError("update must be a function of (regret, instant_regret, t)")
        if simultaneous not in (True, False):
            raise DudoError(f"simultaneous must be True or False, not {simultaneous!r}")
        vars(self).update(name=key, update=update, simultaneous=bool(simultaneous))
        for constant, given, usual in zip(_CONSTANTS, (alpha, beta, gamma, prediction), _NAMED[key], strict=True):
            vars(self)[constant] = usual if given is None else given if callable(given) else _checked(constant, given)
        if update is not None and (self.alpha, self.beta) != _NAMED[key][:2]:
            raise DudoError("update takes the place of alpha and beta, so they would do nothing: discount inside it")
        constants_at(self, 1, USUAL_HORIZON)
        if key == _SAMPLED and str(self) != key:
            raise DudoError(f"{key} takes no constants, rule of your own or simultaneous updates")

    def __str__(self) -> str:
        changes = [
            f"{constant}={getattr(value, '__name__', 'own') if callable(value) else format(value, 'g')}"
            for constant, usual in zip((*_CONSTANTS, "update"), (*_NAMED[self.name], None), strict=True)
            if (value := getattr(self, constant)) != usual
        ] + ["simultaneous"] * self.simultaneous
        return f"{self.name} ({', '.join(changes)})" if changes else self.name

    def __repr__(self) -> str:
        return f"<Algorithm {self}>"


ALGORITHMS = tuple(_NAMED)


def resolve_algorithm(algorithm: Algorithm | str) -> Algorithm:
    return algorithm if isinstance(algorithm, Algorithm) else Algorithm(algorithm)


def is_sampled(algorithm: Algorithm) -> bool:
    return algorithm.name == _SAMPLED


def functions_in(algorithm: Algorithm) -> list[Callable[[int], float]]:
    """The constants that are functions of t."""
    return [value for constant in _CONSTANTS if callable(value := getattr(algorithm, constant))]


def sample_own_functions(algorithm: Algorithm) -> list[float]:
    """What the user's functions return for fixed arguments. Their names do not tell them apart."""
    schedules = [function for function in functions_in(algorithm) if not isinstance(function, Ramp)]
    calls = [partial(function, t) for function in schedules for t in _SAMPLE_T]
    if algorithm.update is not None:
        arguments = product(_SAMPLE_REGRETS, _SAMPLE_REGRETS, map(float, _SAMPLE_T[::8]))
        calls += [partial(algorithm.update, *each) for each in arguments]

    def result(call: Callable[[], float]) -> float:
        try:
            return float(f"{call():.9g}")  # The last digits differ between systems.
        except Exception:  # It need not work where no solve would call it.
            return math.nan

    return [result(call) for call in calls]


def constants_at(algorithm: Algorithm, t: int, horizon: int) -> dict[str, float]:
    """Each constant by name, in iteration `t` of a run of `horizon` iterations."""
    values = {constant: getattr(algorithm, constant) for constant in _CONSTANTS}
    for constant, function in values.items():
        if callable(function):
            try:
                value = function(t, horizon) if isinstance(function, Ramp) else function(t)
            except Exception as error:
                raise DudoError(f"{constant}({t}) raised {type(error).__name__}: {error}") from error
            values[constant] = _checked(constant, value, f"({t})")
    return values


class VaryingConstants:
    """Constants that are functions of t. The average's weights count t in `unit`s, and go no higher than `most`."""

    def __init__(self, algorithm: Algorithm, horizon: int, unit: float, most: float) -> None:
        self._algorithm, self._horizon, self._unit, self._most = algorithm, horizon, unit, most
        self._t, self._log_weight = 0, 0.0
        self._constants: dict[str, float] = {}

    def apply(self, t: int, settings: list[Any]) -> None:
        """Put iteration `t`'s constants in each tree's settings. After a restart or a resume, `t` jumps."""
        for now in range(self._t + 1 if t > self._t else 1, t + 1):
            earlier, self._constants = self._constants, constants_at(self._algorithm, now, self._horizon)
            if now == 1:
                self._log_weight = self._constants["gamma"] * math.log(self._unit)
            else:  # Weighing this iteration more is the same as discounting the sum so far.
                self._log_weight += earlier["gamma"] * math.log(now / (now - 1))
        self._t = t
        weight = math.exp(min(self._log_weight, math.log(self._most)))
        for each in settings:
            for name, value in (*self._constants.items(), ("average_weight", weight), ("weight_is_given", 1)):
                each[name] = value


def _checked(constant: str, value: Any, at: str = "") -> float:
    if not isinstance(value, Real) or math.isnan(value):
        raise DudoError(f"{constant}{at} must be a number, not {value!r}")
    if constant == "gamma" and not 0 <= float(value) <= _MOST_GAMMA:
        raise DudoError(f"gamma{at} must be from 0 to {_MOST_GAMMA}, not {value}")
    if constant == "prediction" and not math.isfinite(value):
        raise DudoError(f"prediction{at} must be finite, not {value}")
    return float(value)


def describe_algorithm(algorithm: Algorithm) -> dict[str, Any]:
    """Settings that strict JSON can hold, so an infinite constant is text, and so is a function."""

    def plain(value: Constant) -> float | str:
        if callable(value):
            return f"{value.start:g} to {value.end:g}" if isinstance(value, Ramp) else "a function of t"
        return value if math.isfinite(value) else str(value)

    constants = {name: plain(getattr(algorithm, name)) for name in _CONSTANTS}
    if algorithm.update is not None:
        constants |= dict.fromkeys(("alpha", "beta"), "replaced by update")
    return {"algorithm": str(algorithm), "constants": constants}
