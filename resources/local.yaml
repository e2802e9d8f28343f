# One machine, CPU only: what Assay does when no profile is named.
device: cpu
