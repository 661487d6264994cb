from .api.history import History as History
from .api.result import Result as Result
from .api.result import load as load
from .api.running import run as run
from .api.running import simulate as simulate
from .bandits import Bernoulli as Bernoulli
from .bandits import Beta as Beta
from .bandits import Change as Change
from .bandits import NewArm as NewArm
from .errors import InputError as InputError
from .errors import Notice as Notice
from .groups import Group as Group
from .model.agent import BanditAgent as BanditAgent
from .model.model import SocialBanditModel as SocialBanditModel
from .policies.contract import Policy as Policy
from .policies.copying import Conformist as Conformist
from .policies.copying import GreedyFollower as GreedyFollower
from .policies.scripted import AlphaOptimal as AlphaOptimal
from .policies.scripted import Replay as Replay
from .policies.scripted import Stubborn as Stubborn
from .policies.ucb import UCB as UCB
from .policies.ucb import PooledUCB as PooledUCB
from .policies.ucb import TargetUCB as TargetUCB
from .rewiring import Rewiring as Rewiring
from .rewiring import Rule as Rule

__version__: str
