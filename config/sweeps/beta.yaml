# The paper's filter at fixed values of β, against the default filter.
methods: [GMM_CEIL]
fixed: {filter.method: search}
grid:
  filter.beta: [0.2, 0.4, 0.6, 0.8]
