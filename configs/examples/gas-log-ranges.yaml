# The gas paper's three methods with C, gamma and epsilon searched on log scales.
# Plain PSO then does as well as AHPSO: see docs/papers/gas.md.
repeats: 30

stages:
  data:  {use: load, path: ../../data/jiulishan.csv, target: gas_content, id: sample}
  split: {use: split, by: position, train: 20}
  scale: {use: normalize, range: [-1, 1], target: true}
  pca:   {use: pca, variance: 0.90}
  model:
    use: tune
    learner: svr
    search: {use: ahpso, particles: 40, iterations: 300}
    space:
      c:       {min: 2^-10, max: 2^10, scale: log}
      gamma:   {min: 2^-10, max: 2^10, scale: log}
      epsilon: {min: 1e-4, max: 1, scale: log}
    prefer_defaults: false
  score: evaluate
  runs:  {use: plot, kind: box, metric: fma}

matrix:
  method:
    PSO-SVR:       {pca.skip: true, model.search.use: pso}
    PCA-PSO-SVR:   {model.search.use: pso}
    PCA-AHPSO-SVR: {}
  protocol:
    sound: {}
    paper: {scale.fit_on: all, pca.fit_on: all, model.score_on: test}

claims:
  - {says: PCA-AHPSO-SVR beats PCA-PSO-SVR, metric: fma, over: seeds, where: {method: PCA-AHPSO-SVR}, beats: {method: PCA-PSO-SVR}}
