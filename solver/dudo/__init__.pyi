# The public names, for type checkers and for `__init__.py`, which reads this file.

from . import openspiel as openspiel
from ._advice.advisor import Advisor as Advisor
from ._advice.advisor import advise as advise
from ._advice.answer import Advice as Advice
from ._advice.answer import Fields as Fields
from ._errors import DudoError as DudoError
from ._evaluate.evaluate import evaluate as evaluate
from ._evaluate.leaks import Leak as Leak
from ._evaluate.report import BestResponse as BestResponse
from ._evaluate.report import Report as Report
from ._exploit.counter import CounterStrategy as CounterStrategy
from ._exploit.counter import counter as counter
from ._export.convergence import plot_convergence as plot_convergence
from ._export.strategy_export import write_strategy as write_strategy
from ._game.game import Game as Game
from ._game.moves import Move as Move
from ._game.referee import Referee as Referee
from ._game.round import Round as Round
from ._game.rules import Rules as Rules
from ._load import load as load
from ._match.match import Match as Match
from ._match.solve import solve_match as solve_match
from ._opponents.baselines import Baseline as Baseline
from ._opponents.baselines import baseline as baseline
from ._opponents.kinds import Policy as Policy
from ._opponents.style import Style as Style
from ._play.agent import Agent as Agent
from ._play.arena import arena as arena
from ._play.review import Review as Review
from ._play.review import review as review
from ._play.review_fields import ReviewedMove as ReviewedMove
from ._play.review_fields import ReviewedPlayer as ReviewedPlayer
from ._play.review_fields import ReviewedRound as ReviewedRound
from ._play.standings import Standing as Standing
from ._play.standings import Standings as Standings
from ._policy.curve import Curve as Curve
from ._policy.solution import Solution as Solution
from ._policy.strategy import Strategy as Strategy
from ._policy.table import Table as Table
from ._solve.algorithm import Algorithm as Algorithm
from ._solve.clean import clean as clean
from ._solve.solve import solve as solve
from ._solve.solver import Solver as Solver
from ._storage.tablebase import tablebase as tablebase

__version__: str
