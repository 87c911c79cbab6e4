# One cell is done at once. The other keeps the solver busy for minutes.
stages:
  data:  {use: generate, kind: moons, rows: 40, noise: 10}
  split: {use: split, test: 25%}
  model: {use: svc}
  score: {use: evaluate}
matrix:
  size:
    small: {}
    large: {data.rows: 30000, model.c: 1e12}
outputs: {figures: [], models: false}
