# GRAPH with each of its parts turned off in turn.
methods: [GRAPH]
points:
  - {graph.lexical_weight: 0}
  - {graph.sharpness: 0}
  - {graph.smoothing: 0}
  - {graph.skew: 0}
  - {graph.readouts: 1}
  - {graph.refinements: 0}
  - {graph.balance: false}
