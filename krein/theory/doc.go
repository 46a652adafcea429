// Package theory makes the statements of two papers runnable: Shilton's "From deep to shallow", whose equation
// numbers are used here, and Zhang and Liao's "A kernel perspective for the decision boundary of deep neural networks".
//
// # Push-forward
//
// [PushForward] is Lemma 2, which carries an [InnerProduct] through an activation. [krein.Flatten] applies it to a
// whole network.
//
// # Norms
//
// A network has two sizes: the penalty on its weight matrices, and the length (w,w)_g of its flat weight vector.
// [Penalty] measures the first, [Balance] makes it as small as rescaling can, and [BoundNorm] relates the two.
//
// # Capacity
//
// The Rademacher complexity of a class of functions says how well the class can follow random signs sᵢ on given rows:
//
//	E sup |Σ sᵢ·o(xᵢ)| / N
//
// [Networks] describes a class. Its bounds lie above the complexity, and [Class.Estimate] lies below it.
//
// A name that ends in AsPrinted evaluates a formula as the paper prints it and guarantees nothing: each has a
// counterexample. The others hold.
//
// # Implicit bias
//
// On frozen, separable features, gradient descent on the last layer turns towards the separator that
// [krein.MaxMargin] computes. [Descend] follows it there. [TrackLastLayer] measures the same angle while the whole
// network trains, and [DecisionBoundaries] repeats the paper's experiment.
package theory
