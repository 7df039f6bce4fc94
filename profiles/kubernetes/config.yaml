# snakemake --profile profiles/kubernetes results/table3.csv. See docs/workflow.md.
executor: kubernetes
jobs: 100
# Each try asks for its memory, disk and runtime times its number.
retries: 2
keep-going: true
# A run that tunes the encoder is one job. The short jobs go in packs, on at most this many cores.
group-components: {light: 10, read: 20}
cores: 4
# Built from envs/Dockerfile, and pushed where your cluster can pull it.
container-image: ceil:latest
# Pods share no working folder. Files pass through the claim `ceil`, which the machine that runs
# Snakemake must mount at /shared too.
kubernetes-persistent-volumes: ["ceil:/shared"]
default-storage-provider: fs
default-storage-prefix: /shared/ceil
default-resources:
  gpu_manufacturer: nvidia
  # Sets limits beside requests. Kubernetes refuses a GPU request that has none.
  scale: 0
  # Room for the job's copies of its files. Rules that read or make encodings ask for more.
  disk_mb: attempt * round(1000 + 3 * input.size_mb)
