# Oregon's drought score, 1 to 6 weeks ahead, against persistence.
# docs/papers/drought-forecast.md has the results.
name: drought-forecast
seed: 1

stages:
  early:
    use: load
    url: https://raw.githubusercontent.com/carseys/drought-predicting/6f80f7eaf1f54cdf03f9a00226a8d42ba4480516/processed_data/oregon_validation_timeseries.csv
    sha256: 1c6b847baab87a9587d3f6dba3f0407c8858b54b5e66cd265d1d2bb02faadefa
  late:
    use: load
    url: https://raw.githubusercontent.com/carseys/drought-predicting/6f80f7eaf1f54cdf03f9a00226a8d42ba4480516/processed_data/oregon_test_timeseries.csv
    sha256: 24b4bf67f474b87e8fc99886bec3cb174aca8b3df4952da6725440d9d11cce9a
  daily: {use: concat, from: [early, late]}
  years: {use: filter, where: year(date) < 2020, skip: true}
  roles: {use: columns, target: score, group: fips, order: date, features: [PRECTOT, T2M_MAX, QV2M]}

  # The weather is daily and the score weekly, so one step is a week.
  lags:    {use: shift, columns: [score], days: [7, 14, 28], stats: [diff]}
  weather: {use: window, columns: [PRECTOT, T2M_MAX, QV2M], days: [7, 30, 90], min_count: 1, at: score, keep_raw: false}
  season:  {use: harmonics, count: 1}
  ahead:   {use: forecast, horizon: [1, 2, 3, 4, 5, 6], change: true}
  # Rain can only end a drought that there is.
  relief:  {use: derive, columns: {relief_7: score * PRECTOT_mean_7, relief_30: score * PRECTOT_mean_30}}

  split: {use: split, test_from: 2020-01-01}
  fill:  {use: impute, method: mean}
  model: {use: linear-regression, l2: 3}
  score: {use: evaluate, metrics: [rmse, mae]}

  series: {use: plot, kind: forecast, where: {horizon: 4}}
  skill:  {use: plot, kind: skill}

profiles:
  # How the model was chosen: a backtest that never reads 2020.
  choose:
    years.skip: false
    split: {use: split, test_from: 2018-07-01, folds: 6}
    series.skip: true
    outputs.models: false
    matrix:
      learner:
        ridge 1: {model.l2: 1}
        ridge 3: {model.l2: 3}
        ridge 10: {model.l2: 10}
        ridge 3 without relief: {relief.skip: true}
        boosting: {model: {use: gradient-boosting, rounds: 50, rate: 0.03, depth: 3, features: 50%}}
        auto: {model: {use: auto, effort: 1}}
  demo:  # Made-up weather for 10 counties. Nothing is downloaded.
    early: {use: generate, kind: weather, groups: 10, rows: 7300, start: 2017-01-01}
    late: {use: generate, kind: weather, groups: 10, rows: 7310, start: 2019-01-01}
