# It spends about as long on writing its folder as on its trials.
repeats: 6
stages:
  data:  {use: generate, kind: regression, rows: 300, width: 4}
  split: {use: split, test: 25%}
  scale: {use: normalize, target: true}
  model: {use: svr}
  score: {use: evaluate}
  fit:   {use: plot, kind: parity}
matrix:
  model.c: [1, 100]
outputs: {figures: [svg]}
