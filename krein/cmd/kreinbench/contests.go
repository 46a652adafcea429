package main

import (
	"fmt"
	"slices"
)

// A contest is one piece of work, done by Kreinlab and by each of its rivals.
type contest struct {
	name   string
	job    job
	input  input
	rivals []rival
	// tolerance bounds the difference between two answers; see difference. +Inf means that they are not compared.
	tolerance float64
}

// A rival is a peer, and the least ratio of its time to ours that we aim for, or 0.
type rival struct {
	peer   string
	target float64
}

// The peers, as peers.py knows them. gonum runs in this program.
const (
	numpy         = "NumPy"
	scipy         = "SciPy"
	sklearn       = "scikit-learn"
	intelex       = "intelex"
	intelexSparse = "intelex, sparse"
	libsvm        = "LIBSVM"
	torch32       = "PyTorch, float32"
	torch64       = "PyTorch, float64"
	gonum         = "gonum"
)

// Solvers that stop at the tolerance 1e-3 by different paths agree to about ten times that.
const svmTolerance = 1e-2

// sizer gives a size, which in a quick run is tiny.
type sizer func(full int) int

func contests(quick bool) []contest {
	size := func(full int) int { return full }
	if quick {
		size = func(full int) int { return min(full, 60+full/5000) }
	}
	return slices.Concat(algebraContests(size), svmContests(size), networkContests(size), nystromContests(size),
		rankContests(size), explainContests(size), aboutContests(size), chainContests(size),
		imageContests(size), readingContests(size),
		sequenceContests(size))
}

func algebraContests(size sizer) []contest {
	square, order, rows := size(1500), size(2000), size(4000)
	return []contest{{
		fmt.Sprintf("matrix product, %d³", square), job{Task: "product"},
		normal(square, square, 1), []rival{{numpy, 0.8}, {gonum, 4}}, 1e-13,
	}, {
		fmt.Sprintf("all eigenpairs, n = %d", order), job{Task: "eigen"},
		symmetric(order), []rival{{scipy, 0.5}}, 1e-13,
	}, {
		fmt.Sprintf("all eigenpairs, clustered, n = %d", order), job{Task: "eigen"},
		clustered(order), []rival{{scipy, 0.5}}, 1e-13,
	}, {
		fmt.Sprintf("Gram matrix, two tanh layers, %d × 100", rows), job{Task: "gram", Widths: []int{100, 32, 1}},
		normal(rows, 100, 0.1), []rival{{numpy, 4}}, 1e-12,
	}, {
		fmt.Sprintf("Kreĭn SVM fit, n = %d", rows), job{Task: "krein", Widths: []int{20, 32, 1}, C: 1},
		twoClasses(rows, 20), []rival{{sklearn, 1.5}}, svmTolerance,
	}}
}

func svmContests(size sizer) []contest {
	svm := func(name, task string, c, gamma float64, in input, rivals ...rival) contest {
		return contest{name, job{Task: task, C: c, Gamma: gamma}, in, rivals, svmTolerance}
	}
	usual, small := []rival{{libsvm, 0}, {sklearn, 0}, {intelex, 0}}, []rival{{libsvm, 1}, {sklearn, 0}}
	adult, dense, measured := files("a8a", "a9a.t"), size(20_000), size(10_000)
	return []contest{
		svm("RBF SVC fit, a8a", "svc", 1, 1.0/123, adult, rival{libsvm, 10}, rival{sklearn, 0}, rival{intelex, 1},
			rival{intelexSparse, 1}),
		svm("RBF SVC fit, w8a", "svc", 1, 1.0/300, files("w8a", "w8a"), rival{libsvm, 0}, rival{intelex, 1},
			rival{intelexSparse, 1}),
		svm("RBF SVC prediction, a9a.t", "predict", 1, 1.0/123, adult, rival{libsvm, 0}, rival{intelex, 1},
			rival{intelexSparse, 1}),
		svm(fmt.Sprintf("RBF SVC fit, dense, %d × 50", dense), "svc", 1, 0.5, twoClasses(dense, 50), usual...),
		svm("RBF SVC fit, ten classes, pendigits", "svc", 10, 1e-4, files("pendigits", "pendigits.t"), usual...),
		svm(fmt.Sprintf("RBF SVR fit, %d × 10", measured), "svr", 10, 0.5, measurements(measured, 10), usual...),
		svm("small RBF SVC fit, heart_scale", "svc", 1, 1.0/13, files("heart_scale", "heart_scale"), small...),
		svm("small RBF SVC fit, breast cancer", "svc", 1, 1.0/30, breastCancer, small...),
		svm("small RBF SVC fit, iris", "svc", 1, 0.25, iris, small...),
	}
}

func nystromContests(size sizer) []contest {
	landmarks := min(1000, size(100_000)/4)
	nystrom := func(method string, rows int, in func(rows, width int) input, rivals ...rival) contest {
		name := fmt.Sprintf("Nyström %s, %d × 20, %d landmarks", method, size(rows), landmarks)
		work := job{Task: "nystrom " + method, Gamma: 0.5, Landmarks: landmarks, Lambda: 1e-5}
		return contest{name, work, in(size(rows), 20), rivals, 1e-6}
	}
	all := []contest{nystrom("ridge", 200_000, measurements, rival{sklearn, 2})}
	for _, rows := range []int{100_000, 1_000_000} {
		all = append(all, nystrom("ridge", rows, measurements), nystrom("squared hinge", rows, twoClasses),
			nystrom("PCA", rows, twoClasses))
	}
	return all
}

func readingContests(size sizer) (all []contest) {
	for _, megabytes := range []int{50, 500} {
		bytes := 1000 * size(1000*megabytes)
		amount, read := fmt.Sprintf("%g MB", float64(bytes)/1e6), job{Task: "read"}
		all = append(all,
			contest{"reading LIBSVM text, " + amount, read, text(".libsvm", bytes), []rival{{sklearn, 1}}, 0},
			contest{"reading CSV, " + amount, read, text(".csv", bytes), []rival{{numpy, 1}}, 0},
			contest{"reading CSV, every cell quoted, " + amount, read, text(quotedCSV, bytes), []rival{{numpy, 1}}, 0})
	}
	return all
}
