from pointjury.kernels import CORES as CORES
from pointjury.kernels import kernel as kernel
