name: months
stages:
  data:
    use: load
    path: ../../../months.csv
    target: level
    order: date
    drop: [state]
  merge:
    use: aggregate
    every: month
  season:
    use: harmonics
  ahead:
    use: forecast
    horizon: 1
    change: true
  split:
    use: split
    by: time
    test: 15%
  anomaly:
    use: anomaly
  spi:
    use: spi
    column: rain
    months: [1]
    min_years: 3
  model:
    use: gradient-boosting
    rounds: 3
matrix:
  variant:
    change: {}
    same:
      model: persistence
    state:
      model: persistence
      data.target: state
      data.drop: []
      ahead.change: false
outputs:
  figures: []
  workbook: false
  report: false
