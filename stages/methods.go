package stages

import (
	"assay/internal/message"
	"assay/runner/stage"
)

// A stage that is not listed here appears in methods.md under its registered name.
func init() {
	for _, m := range []struct{ use, name, citation, reference string }{
		{"aggregate", message.Mark("aggregation"), "", ""},
		{"anomaly", message.Mark("anomalies from a seasonal climatology"), "", ""},
		{"attribute-reduce", message.Mark("attribute reduction"), "", ""},
		{"derive", message.Mark("derived columns"), "", ""},
		{"encode", message.Mark("encoding of categories"), "", ""},
		{"filter", message.Mark("a row filter"), "", ""},
		{"forecast", message.Mark("a target at a later date"), "", ""},
		{"harmonics", message.Mark("seasonal harmonics"), "", ""},
		{"impute", message.Mark("imputation of missing values"), "", ""},
		{"normalize", message.Mark("normalisation"), "", ""},
		{"shift", message.Mark("shifted values"), "", ""},
		{"spi", message.Mark("a standardised drought index"), "", ""},
		{"window", message.Mark("rolling statistics"), "", ""},
		{"whiten", message.Mark("whitening"), "", ""},
		{"pca", message.Mark("principal component analysis"), "", ""},
		{"kernel-pca", message.Mark("kernel principal component analysis"), "Schölkopf et al., 1998",
			"Schölkopf, B., Smola, A. and Müller, K.-R. (1998). Nonlinear component analysis as a kernel eigenvalue problem. Neural Computation, 10, 1299–1319."},
		{"smote-tomek", message.Mark("SMOTE oversampling with removal of Tomek links"), "Chawla et al., 2002",
			"Chawla, N. V., Bowyer, K. W., Hall, L. O. and Kegelmeyer, W. P. (2002). SMOTE: synthetic minority over-sampling technique. Journal of Artificial Intelligence Research, 16, 321–357."},

		{"active-learning", message.Mark("active learning"), "", ""},
		{"auto", message.Mark("an automatically selected ensemble of pipelines"), "", ""},
		{"log-target", message.Mark("a logarithmic transform of the target"), "", ""},
		{"calibrate", message.Mark("probability calibration"), "", ""},
		{"co-train", message.Mark("co-training"), "", ""},
		{"command", message.Mark("an external program"), "", ""},
		{"decision-tree", message.Mark("a decision tree"), "", ""},
		{"ensemble", message.Mark("an ensemble"), "", ""},
		{"gaussian-process", message.Mark("a Gaussian process"), "", ""},
		{"kernel-ridge", message.Mark("kernel ridge regression"), "", ""},
		{"label-spreading", message.Mark("label spreading"), "", ""},
		{"lda", message.Mark("linear discriminant analysis"), "", ""},
		{"linear-regression", message.Mark("linear regression"), "", ""},
		{"logistic-regression", message.Mark("logistic regression"), "", ""},
		{"mlp", message.Mark("a multilayer perceptron"), "", ""},
		{"perceptron", message.Mark("a perceptron"), "", ""},
		{"persistence", message.Mark("persistence"), "", ""},
		{"pipeline", message.Mark("a pipeline"), "", ""},
		{"pls", message.Mark("partial least squares"), "", ""},
		{"s3vm", message.Mark("a semi-supervised support vector machine"), "", ""},
		{"elm", message.Mark("an extreme learning machine"), "Huang et al., 2006",
			"Huang, G.-B., Zhu, Q.-Y. and Siew, C.-K. (2006). Extreme learning machine: theory and applications. Neurocomputing, 70, 489–501."},
		{"extra-trees", message.Mark("extremely randomised trees"), "Geurts et al., 2006",
			"Geurts, P., Ernst, D. and Wehenkel, L. (2006). Extremely randomized trees. Machine Learning, 63, 3–42."},
		{"gradient-boosting", message.Mark("gradient-boosted trees"), "Friedman, 2001",
			"Friedman, J. H. (2001). Greedy function approximation: a gradient boosting machine. Annals of Statistics, 29, 1189–1232."},
		{"knn", message.Mark("k nearest neighbours"), "Cover and Hart, 1967",
			"Cover, T. and Hart, P. (1967). Nearest neighbor pattern classification. IEEE Transactions on Information Theory, 13, 21–27."},
		{"random-forest", message.Mark("a random forest"), "Breiman, 2001", "Breiman, L. (2001). Random forests. Machine Learning, 45, 5–32."},
		{"svc", message.Mark("a support vector classifier"), "Cortes and Vapnik, 1995",
			"Cortes, C. and Vapnik, V. (1995). Support-vector networks. Machine Learning, 20, 273–297."},
		{"svr", message.Mark("support vector regression"), "Smola and Schölkopf, 2004",
			"Smola, A. J. and Schölkopf, B. (2004). A tutorial on support vector regression. Statistics and Computing, 14, 199–222."},

		{"decide", message.Mark("decisions of least expected cost"), "", ""},
		{"smooth", message.Mark("smoothing"), "", ""},

		{"tune", message.Mark("hyperparameter tuning"), "", ""},
		{"ahpso", message.Mark("adaptive hybrid particle swarm optimisation"), "", ""},
		{"ga", message.Mark("a genetic algorithm"), "", ""},
		{"grid", message.Mark("grid search"), "", ""},
		{"qpso", message.Mark("quantum-behaved particle swarm optimisation"), "", ""},
		{"ssa", message.Mark("the sparrow search algorithm"), "", ""},
		{"tpe", message.Mark("a tree-structured Parzen estimator"), "", ""},
		{"de", message.Mark("differential evolution"), "Storn and Price, 1997",
			"Storn, R. and Price, K. (1997). Differential evolution: a simple and efficient heuristic for global optimization over continuous spaces. Journal of Global Optimization, 11, 341–359."},
		{"gwo", message.Mark("the grey wolf optimiser"), "Mirjalili et al., 2014",
			"Mirjalili, S., Mirjalili, S. M. and Lewis, A. (2014). Grey wolf optimizer. Advances in Engineering Software, 69, 46–61."},
		{"pso", message.Mark("particle swarm optimisation"), "Kennedy and Eberhart, 1995",
			"Kennedy, J. and Eberhart, R. (1995). Particle swarm optimization. Proceedings of the IEEE International Conference on Neural Networks, 4, 1942–1948."},
		{"random", message.Mark("random search"), "Bergstra and Bengio, 2012",
			"Bergstra, J. and Bengio, Y. (2012). Random search for hyper-parameter optimization. Journal of Machine Learning Research, 13, 281–305."},
		{"woa", message.Mark("the whale optimisation algorithm"), "Mirjalili and Lewis, 2016",
			"Mirjalili, S. and Lewis, A. (2016). The whale optimization algorithm. Advances in Engineering Software, 95, 51–67."},
	} {
		stage.RegisterMethod(m.use, stage.Method{Name: m.name, Source: stage.Publication{Citation: m.citation, Reference: m.reference}})
	}
}
