# PCA-AHPSO-SVR with every one of the 30 samples tested in turn. Scaling, PCA and
# tuning are redone within each fold, so this estimates the error on a new sample.
repeats: 10

stages:
  data:  {use: load, path: ../../data/jiulishan.csv, target: gas_content, id: sample}
  split: {use: split, folds: 5}
  scale: {use: normalize, range: [-1, 1], target: true}
  pca:   {use: pca, variance: 0.90}
  model:
    use: tune
    learner: svr
    search: {use: ahpso, particles: 40, iterations: 300}
    space:
      c:       {min: 2^-10, max: 2^10, scale: linear}
      gamma:   {min: 2^-10, max: 2^10, scale: linear}
      epsilon: {min: 1e-4, max: 1, scale: linear}
    prefer_defaults: false
  score: evaluate
  fit:   {use: plot, kind: parity}

claims:
  - {says: It beats predicting the mean, metric: fma, beats: {metric: baseline_fma}}
