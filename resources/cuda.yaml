# One machine with an NVIDIA GPU. Backends that cannot use it are shown as excluded.
device: cuda
jobs: 1  # fits would otherwise compete for the GPU's memory
