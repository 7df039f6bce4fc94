# Laid over paper.yaml: CDCC with more steps, for the curve in docs/claims.md.
# `equal` has as many as CDCC_CEIL has in all: six rounds of 10, and five of the classifier's 20.
variants:
  steps40: {cdcc: {steps: 40}}
  equal: {cdcc: {steps: 160}}
