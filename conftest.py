import os

# Test processes share the cores, so each gets one thread. Notebooks' kernels inherit this.
os.environ.setdefault("OMP_NUM_THREADS", "1")
