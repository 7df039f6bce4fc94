# The base rows trained as long as their CEIL rows: six rounds of 80 steps and five of 20, each of
# five passes at most.
methods: [SCCL, CDCC]
fixed: {sccl.passes: 55, cdcc.passes: 55}
points:
  - {sccl.steps: 580, cdcc.steps: 580}
