# Coal-seam gas content from seven geological factors, by PCA-AHPSO-SVR.
# docs/papers/gas.md has the method, and what did and did not reproduce.
name: gas
seed: 1
repeats: 30

stages:
  data:
    use: load
    path: ../data/jiulishan.csv
    target: gas_content
    id: sample
  split: {use: split, by: position, train: 20}
  scale: {use: normalize, range: [-1, 1], target: true}
  pca:   {use: pca, variance: 0.90}
  model:
    use: tune
    learner: {use: svr}
    search: {use: ahpso, particles: 40, iterations: 300}
    space:
      c:       {min: 2^-10, max: 2^10, scale: linear}
      gamma:   {min: 2^-10, max: 2^10, scale: linear}
      epsilon: {min: 1e-4, max: 1, scale: linear}
    metric: rmse
    folds: 5
    prefer_defaults: false  # The paper's search takes its best candidate.
  score: {use: evaluate, metrics: [fma, mae, mre, rmse, r2]}

  fit:         {use: plot, kind: predicted, y_label: Gas content (m³/t)}
  convergence: {use: plot, kind: convergence, y_label: Best RMSE (m³/t)}
  runs:        {use: plot, kind: box, metric: fma}
  mae:         {use: plot, kind: box, metric: mae, y_label: MAE (m³/t)}
  mre:         {use: plot, kind: box, metric: mre}
  rmse:        {use: plot, kind: box, metric: rmse, y_label: RMSE (m³/t)}
  variance:    {use: plot, kind: variance, from: pca, where: {method: PCA-AHPSO-SVR}}

matrix:
  method:
    PSO-SVR:       {pca.skip: true, model.search.use: pso}
    PCA-PSO-SVR:   {model.search.use: pso}
    PCA-AHPSO-SVR: {}
  protocol:
    # Everything is fitted and tuned on the 20 training rows.
    sound: {}
    # The paper does not say which rows it tunes on. Its figures come out only this way.
    paper: {scale.fit_on: all, pca.fit_on: all, model.score_on: test}

experiments:
  swarms: {}  # The paper's Tables 2 and 3.
  printed:    # The C, gamma and epsilon that the paper prints for its best run.
    matrix:
      method:
        printed: {model: {use: svr, c: 145.9736, gamma: 1.0095, epsilon: 0.0883}}
      protocol:
        paper: {scale.fit_on: all, pca.fit_on: all}
    final: [fit]
  auto:       # Beyond the paper: what to expect from the default ensemble.
    matrix:
      method:
        auto: {model: {use: auto}, scale.skip: true, pca.skip: true}
      protocol:
        sound: {}
    final: [fit]

profiles:
  quick: {repeats: 3}
  demo: {repeats: 3}  # The data come with assay, so the demo uses them.

# The paper reports runs of an optimiser on one test set of ten rows, so its claims are over seeds.
claims:
  - says: Five components hold 90% of the variance
    metric: components
    where: {method: PCA-AHPSO-SVR}
    between: [5, 5]
  - says: PCA-AHPSO-SVR has a mean accuracy of 97.18%
    metric: fma
    over: seeds
    where: {method: PCA-AHPSO-SVR}
    equals: 0.9718
    within: 0.005
  - says: The best run's printed parameters reach at least the mean accuracy of 97.18%
    metric: fma
    over: seeds
    where: {method: printed}
    between: [0.9718, 1]
  - says: PCA-AHPSO-SVR beats PCA-PSO-SVR
    metric: fma
    over: seeds
    where: {method: PCA-AHPSO-SVR}
    beats: {method: PCA-PSO-SVR}
  - says: PCA-AHPSO-SVR beats PSO-SVR
    metric: fma
    over: seeds
    where: {method: PCA-AHPSO-SVR}
    beats: {method: PSO-SVR}
  - says: PCA raises the mean accuracy of PSO-SVR by about 5 points
    metric: fma
    over: seeds
    where: {method: PCA-PSO-SVR}
    beats: {method: PSO-SVR}
    equals: 0.05
    within: 0.01
  - says: AHPSO varies less from run to run than PSO
    metric: fma
    over: seeds
    stat: sd
    where: {method: PCA-AHPSO-SVR}
    beats: {method: PCA-PSO-SVR}
