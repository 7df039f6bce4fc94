methods: [CDCC_CEIL]
points:
  - {filter.method: ideas.nearest_the_centre, filter.parameters.share: 0.3}
  - {filter.method: ideas.nearest_the_centre, filter.parameters.share: 0.7}
  - {cdcc.loss: ideas.aligned_views, cdcc.parameters.weight: 1}
