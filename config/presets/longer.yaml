# Laid over paper.yaml: SCCL and CDCC with more steps, for the curve in results/reference/claims.md.
# `equal` has as many as their loops have in all: six rounds of 10, and five of the classifier's 20.
variants:
  steps40: {sccl: {steps: 40}, cdcc: {steps: 40}}
  equal: {sccl: {steps: 160}, cdcc: {steps: 160}}
