from .api.data import import_study as import_study
from .api.study import open_study as open_study
from .core.clustering import agreement as agreement
from .core.clustering import cluster as cluster
from .core.density import heat_maps as heat_maps
from .core.mean import karcher_mean as karcher_mean
from .core.mean import karcher_variance as karcher_variance
from .core.pca import tangent_pca as tangent_pca
from .core.scaling import mds as mds
from .core.sphere import distance as distance
from .core.sphere import distance_matrix as distance_matrix
from .core.sphere import exp_map as exp_map
from .core.sphere import geodesic as geodesic
from .core.sphere import log_map as log_map
from .errors import HeatdashError as HeatdashError
from .hmm.clustering import cluster_hmms as cluster_hmms
from .hmm.clustering import co_cluster as co_cluster
from .hmm.fitting import fit_hmm as fit_hmm
from .hmm.model import HMM as HMM
from .hmm.storage import load_models as load_models
from .hmm.storage import save_models as save_models
from .inference.mixed.model import mixed_model as mixed_model
from .inference.permanova import compare as compare

__version__: str
