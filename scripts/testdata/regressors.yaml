# Every regressor and search, on a table that is small enough to emulate. check-arm64.sh runs it.
name: regressors
matrix:
  learner:
    knn: {model: {use: knn}}
    svr: {model: {use: svr}}
    linear-svr: {model: {use: svr, kernel: linear}}
    linear: {model: {use: linear-regression}}
    pls: {model: {use: pls}}
    elm: {model: {use: elm}}
    mlp: {model: {use: mlp, layers: [8], epochs: 20}}
    kernel-ridge: {model: {use: kernel-ridge}}
    gaussian-process: {model: {use: gaussian-process}}
    tree: {model: {use: decision-tree}}
    forest: {model: {use: random-forest, trees: 10}}
    extra-trees: {model: {use: extra-trees, trees: 10}}
    boosting: {model: {use: gradient-boosting, rounds: 10}}
    log-target: {model: {use: log-target, learner: linear-regression}}
    pca: {model: {use: pipeline, stages: [pca], learner: linear-regression}}
    kernel-pca: {model: {use: pipeline, stages: [kernel-pca], learner: linear-regression}}
    ensemble: {model: {use: ensemble, learners: [linear-regression, knn]}}
    ahpso: {model: {use: tune, learner: svr, search: {use: ahpso, particles: 4, iterations: 3}}}
    pso: {model: {use: tune, learner: svr, search: {use: pso, particles: 4, iterations: 3}}}
    qpso: {model: {use: tune, learner: svr, search: {use: qpso, particles: 4, iterations: 3}}}
    de: {model: {use: tune, learner: svr, search: {use: de, particles: 4, iterations: 3}}}
    ga: {model: {use: tune, learner: svr, search: {use: ga, particles: 4, iterations: 3}}}
    gwo: {model: {use: tune, learner: svr, search: {use: gwo, particles: 4, iterations: 3}}}
    ssa: {model: {use: tune, learner: svr, search: {use: ssa, particles: 4, iterations: 3}}}
    woa: {model: {use: tune, learner: svr, search: {use: woa, particles: 4, iterations: 3}}}
    tpe: {model: {use: tune, learner: svr, search: {use: tpe, trials: 14}}}
stages:
  data: {use: generate, kind: regression, rows: 60, width: 4}
  split: {use: split}
  scale: {use: normalize}
  model: {use: knn}
  score: {use: evaluate}
