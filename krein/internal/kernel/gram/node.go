package gram

import (
	"cmp"
	"context"
	"fmt"

	"github.com/kreinlab/kreinlab/krein/internal/data/dataset"
	"github.com/kreinlab/kreinlab/krein/internal/data/rows"
)

// Node is the formula, the checks and the description of one kind of kernel. Its methods take the Kernel that holds
// the parameters. A new kind is a file with its Kind and its Node, and a line in Nodes.
//
// Optional interfaces tell other kernels more: linearInFeatures, explicitFeatures, constantDiagonal, saturating,
// local, diverging, measure and fittable.
type Node interface {
	// Arity returns the numbers of Params and of Parts that k must have.
	Arity(k Kernel) (params, parts int)
	// Validate returns an error if k cannot be evaluated. It may assume the arity, finite Params and valid Parts.
	Validate(k Kernel) error
	// Describe names k with its parameters and parts.
	Describe(k Kernel) string
	// Bind prepares k(xᵢ, zⱼ), or returns an error if k does not take samples of that kind.
	Bind(ctx context.Context, k Kernel, x, z Samples) (Term, error)
}

// Kind names a Node. The names are part of the model file format.
type Kind string

// Nodes lists every kind of kernel.
var Nodes = map[Kind]Node{
	Linear:      linearNode{},
	Precomputed: precomputedNode{},
	Custom:      customNode{},
	RBF:         radialNode{},
	Laplace:     radialNode{exponential{laplace: true}},
	Polynomial:  polynomialNode{},
	Sigmoid:     sigmoidNode{},
	ArcCosine:   arcCosineNode{},
	Scaled:      scaledNode{},
	Normalised:  normalisedNode{},
	Sum:         combinedNode{},
	Product:     combinedNode{product: true},
	Network:     networkNode{},
	FanIn:       fanInNode{},
	Associated:  associatedNode{},
	NNGP:        wideNode{},
	NTK:         wideNode{tangent: true},
	Hidden:      hiddenNode{},
	Tangent:     tangentNode{},

	Levenshtein:      levenshteinNode{},
	DTW:              dtwNode{},
	Hausdorff:        hausdorffNode{},
	Euclidean:        euclideanNode{},
	DistanceMatrix:   distanceMatrixNode{},
	CustomDistance:   customDistanceNode{},
	OverMedian:       overMedianNode{},
	DistanceGaussian: decayNode{},
	DistanceLaplace:  decayNode{exponential{laplace: true}},
	DoubleCentred:    centredNode{},
	LocalAlignment:   alignmentNode{name: "local alignment"},
	GlobalAlignment:  alignmentNode{name: "global alignment"},
	EditSimilarity:   editSimilarityNode{},
	CustomSimilarity: customSimilarityNode{},
}

// Samples is what a kernel is evaluated on.
type Samples = dataset.Samples

// vectors returns the features of both sides, or an error if the samples have none.
func (k Kernel) vectors(x, z Samples) (left, right rows.Set, err error) {
	left, leftErr := dataset.Features(x)
	right, rightErr := dataset.Features(z)
	if err := cmp.Or(leftErr, rightErr); err != nil {
		return left, right, fmt.Errorf("%s: %w", k.Phrase(), err)
	}
	return left, right, nil
}

// linearInFeatures is a Node that may be an affine function of ⟨x, z⟩; see Kernel.LinearFactor.
type linearInFeatures interface{ linearFactor(k Kernel) float64 }

// explicitFeatures is a Node that is the inner product of feature vectors which it can compute.
type explicitFeatures interface {
	features(ctx context.Context, k Kernel, x, z Samples) (left, right rows.Set, err error)
}

// saturating is a Node that is prone to give nearly every pair one value, and knows the remedy.
type saturating interface{ saturationRemedy() string }

// local is a Node that saturates at 0 or at 1 if its width does not suit the samples. The remedy of a saturating Node
// inside it comes first.
type local interface {
	widthRemedy(saturatedAt float64) string
}

// constantDiagonal is a Node whose k(x, x) is one number, which spares computing it for each sample.
type constantDiagonal interface{ diagonal() float64 }

// diverging is a Node that is prone to give entries that are not finite, and knows the remedy.
type diverging interface{ divergenceRemedy() string }

// findNode returns the outermost Node in k's tree that is a T.
func findNode[T any](k Kernel) (node T, found bool) {
	node, found = Nodes[k.Kind].(T)
	for i := 0; !found && i < len(k.Parts); i++ {
		node, found = findNode[T](k.Parts[i])
	}
	return node, found
}

// leaf is embedded in a Node that has neither parameters nor parts.
type leaf struct{}

func (leaf) Arity(Kernel) (params, parts int) { return 0, 0 }
func (leaf) Validate(Kernel) error            { return nil }
func (leaf) Describe(k Kernel) string         { return string(k.Kind) }

// onePart is embedded in a Node that transforms one kernel, and has no parameters unless the Node says otherwise.
type onePart struct{ leaf }

func (onePart) Arity(Kernel) (params, parts int) { return 0, 1 }

// oneParam is onePart with one parameter.
type oneParam struct{ leaf }

func (oneParam) Arity(Kernel) (params, parts int) { return 1, 1 }

// bind returns the Term of a kernel that has passed Check.
func (k Kernel) bind(ctx context.Context, x, z Samples) (Term, error) {
	term, err := Nodes[k.Kind].Bind(ctx, k, x, z)
	if err != nil {
		return nil, err
	}
	return k.withDisk(ctx, term, x, z)
}

// Require returns the error "k needs need" unless ok.
func (k Kernel) Require(ok bool, need string) error {
	if ok {
		return nil
	}
	return fmt.Errorf("%s needs %s", k.Phrase(), need)
}

// DescribeOver formats the name of a kernel that transforms another, and adds that other unless it is Linear.
func (k Kernel) DescribeOver(format string, args ...any) string {
	name := fmt.Sprintf(format, args...)
	if k.Parts[0].Kind == Linear {
		return name
	}
	return fmt.Sprintf("%s over %v", name, k.Parts[0])
}
