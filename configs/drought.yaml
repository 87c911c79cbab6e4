# Drought classes from 90 days of weather, by original (OCT) and enhanced (ECT) co-training.
# docs/papers/drought.md has the method, and what did and did not reproduce.
name: drought
seed: 1
repeats: 8

stages:
  # Oregon's daily weather becomes weekly records, with 216 features and 5 classes.
  early:
    use: load
    url: https://raw.githubusercontent.com/carseys/drought-predicting/6f80f7eaf1f54cdf03f9a00226a8d42ba4480516/processed_data/oregon_validation_timeseries.csv
    sha256: 1c6b847baab87a9587d3f6dba3f0407c8858b54b5e66cd265d1d2bb02faadefa
  late:
    use: load
    url: https://raw.githubusercontent.com/carseys/drought-predicting/6f80f7eaf1f54cdf03f9a00226a8d42ba4480516/processed_data/oregon_test_timeseries.csv
    sha256: 24b4bf67f474b87e8fc99886bec3cb174aca8b3df4952da6725440d9d11cce9a
  daily:  {use: concat, from: [early, late]}
  label:  {use: derive, columns: {drought: "min(4, floor(score + 0.5))"}}
  roles:  {use: columns, target: drought, group: fips, order: date}
  weekly: {use: window, days: [30, 60, 90], stats: [mean, max, min, median], at: drought, keep_raw: false}

  # The paper's second data set.
  nursery:
    use: load
    url: https://raw.githubusercontent.com/jtreglos/machine-learning_classification/b61122f9d1afba396fcddca52306c0acd1e79890/nursery.data
    sha256: d520b990238aa05da0e08d84f9a33217c2f942de3ea0082162e63cf51e321544
    target: classification
    text: [children]
  coded:
    use: encode
    method: ordinal
    levels:
      parents:  [usual, pretentious, great_pret]
      has_nurs: [proper, less_proper, improper, critical, very_crit]
      form:     [complete, completed, incomplete, foster]
      children: [1, 2, 3, more]
      housing:  [convenient, less_conv, critical]
      finance:  [convenient, inconv]
      social:   [nonprob, slightly_prob, problematic]
      health:   [recommended, priority, not_recom]

  split:   {use: split, from: weekly}
  scale:   {use: normalize}
  select:  {use: attribute-reduce, method: importance}
  balance: {use: smote-tomek}
  model:   {use: co-train, learners: [{use: random-forest, trees: 50}, {use: knn, k: 5}]}
  score:   {use: evaluate, metrics: [accuracy, macro_f1], predictions: first}

  accuracy: {use: plot, kind: metric, metric: accuracy, series: method, x_label: Labelled (%)}
  pool:     {use: plot, kind: metric, metric: pool_labelled, series: method, x_label: Labelled (%), y_label: Share of the pool}
  rounds:   {use: plot, kind: rounds, where: {method: ECT, split.labelled: [5%, 30%]}}
  classes:  {use: plot, kind: classes, where: {method: ECT, split.labelled: 30%}, title: Rows before and after balancing}

matrix:
  method:
    OCT: {model.method: original, model.guard: false}
    ECT: {model.method: enhanced, model.guard: false}
  split.labelled: [5%, 10%, 15%, 20%, 25%, 30%]

experiments:
  oregon:
    matrix:
      protocol:
        # Trains on 2017 to 2019 and tests on 2020. The weather ends on the day that it classifies,
        # so this is no forecast: examples/drought-forecast.yaml is one.
        future: &future {split.by: time, split.test_from: 2020-01-01}
        # Neighbours share their droughts, so the date alone is a baseline to beat.
        by-county: &by-county {split.by: group, score.baseline_by: date}
        # The order of the paper's text: select and balance all rows, then split at random.
        paper:
          scale: {use: normalize, from: weekly, fit_on: all}
          select.fit_on: all
          balance.fit_on: all
          split.from: balance
          split.by: random
          model.from: split
          model.score_on: test
    final: [classes]
  nursery:
    set: &nursery {split.from: coded, select.skip: true, balance.skip: true}
    repeats: 16
    final: [rounds]

  # Beyond the paper: what to expect from today's defaults.
  oregon-auto:
    matrix:
      method: &defaults
        guarded ECT: {model.method: enhanced}  # Keeps pseudo-labels only if they help.
        auto: {model: {use: auto}, scale.skip: true, select.skip: true, balance.skip: true}
      split.labelled: [5%, 30%]
      protocol: {future: *future, by-county: *by-county}
    repeats: 2
    final: [score]
  nursery-auto:
    set: *nursery
    matrix: {method: *defaults, split.labelled: [5%, 30%]}
    repeats: 2
    final: [score]

outputs:  # The models that are worth applying: those tested on a later year, with the most labels.
  models_where: {protocol: future, split.labelled: 30%}

profiles:
  quick: &quick
    repeats: 1
    matrix.split.labelled: [5%, 30%]
    model.learners.0.trees: 10
    experiments.nursery.repeats: 1
    experiments.oregon-auto.repeats: 1
    experiments.oregon-auto.matrix.split.labelled: [5%]
    experiments.nursery-auto.repeats: 1
    experiments.nursery-auto.matrix.split.labelled: [5%]
    outputs.models_where: {protocol: future}
  demo:  # Made-up weather for 10 counties, and made-up applications. Nothing is downloaded.
    <<: *quick
    early: {use: generate, kind: weather, groups: 10, rows: 7300, start: 2017-01-01}
    late: {use: generate, kind: weather, groups: 10, rows: 7310, start: 2019-01-01}
    nursery: {use: generate, kind: categories, rows: 2000}
  guard:  # The guarded method and auto alone, over more repeats.
    experiments.oregon: null
    experiments.nursery: null
    experiments.oregon-auto.repeats: 10
    experiments.nursery-auto.repeats: 10

claims:
  - says: ECT beats OCT
    metric: accuracy
    where: {method: ECT}
    beats: {method: OCT}
  - says: ECT beats OCT by at least one point  # Unlike the first claim, this can fail where the two are level.
    metric: accuracy
    where: {method: ECT}
    beats: {method: OCT}
    between: [0.01, 1]
  - says: The rows that ECT labels improve the classifier
    metric: accuracy
    where: {method: ECT}
    beats: {metric: supervised_accuracy}
  - says: Accuracy rises with the labelled share
    metric: accuracy
    where: {split.labelled: 30%}
    beats: {split.labelled: 5%}
  - says: With 30% labelled, ECT and OCT differ little (read as at most 2 points)
    metric: accuracy
    where: {experiment: oregon, method: ECT, split.labelled: 30%}
    beats: {method: OCT}
    equals: 0
    within: 0.02
  - says: ECT labels 70 to 85% of the drought pool
    metric: pool_labelled
    where: {experiment: oregon, method: ECT}
    between: [0.70, 0.85]
  - says: ECT labels 60 to 90% of the Nursery pool
    metric: pool_labelled
    where: {experiment: nursery, method: ECT}
    between: [0.60, 0.90]
