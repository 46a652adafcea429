package gram

import (
	"context"
	"fmt"
	"unicode/utf8"

	"gonum.org/v1/gonum/floats"

	"github.com/kreinlab/kreinlab/krein/internal/data/dataset"
	"github.com/kreinlab/kreinlab/krein/internal/num/linalg"
	"github.com/kreinlab/kreinlab/krein/internal/num/pairwise"
)

// The similarities of strings. An alignment has a Substitution, and Params holds the costs of opening and of
// extending a gap.
const (
	LocalAlignment  Kind = "local-alignment"
	GlobalAlignment Kind = "global-alignment"
	EditSimilarity  Kind = "edit-similarity" // 1 − 2d/(len x + len z + d) for the Levenshtein distance d
)

// Aligner returns the settings of a LocalAlignment or GlobalAlignment that has passed Check.
func (k Kernel) Aligner() pairwise.Aligner {
	return pairwise.Aligner{
		Substitution: *k.Substitution, Open: k.Params[0], Extend: k.Params[1], Global: k.Kind == GlobalAlignment,
	}
}

type alignmentNode struct {
	measureLeaf
	name string
}

func (alignmentNode) Arity(Kernel) (params, parts int) { return 2, 0 }

func (n alignmentNode) Validate(k Kernel) error {
	if k.Substitution == nil {
		return fmt.Errorf("%s needs the scores of pairs of letters: give krein.BLOSUM62(), say", n.name)
	}
	if err := k.Aligner().Validate(); err != nil {
		return fmt.Errorf("%s: %w", n.name, err)
	}
	return nil
}

func (n alignmentNode) Describe(k Kernel) string {
	if k.Substitution == nil {
		return n.name
	}
	return fmt.Sprintf("%s(%s, open %g, extend %g)", n.name, k.Substitution.Name, k.Params[0], k.Params[1])
}

func (alignmentNode) check(k Kernel, x, z Samples) error {
	if err := bothAre[*dataset.Strings](x, z); err != nil {
		return err
	}
	for _, side := range []Samples{x, z} {
		for i, text := range texts(side) {
			if err := k.Substitution.CheckLetters(text); err != nil {
				return fmt.Errorf("string %d (counted from 0), which starts %.12q, %w", i, text, err)
			}
		}
	}
	return nil
}

func (alignmentNode) compare(ctx context.Context, k Kernel, dst linalg.Matrix, x, z Samples) error {
	return k.Aligner().Scores(ctx, dst, texts(x), texts(z))
}

func (alignmentNode) self(ctx context.Context, k Kernel, dst []float64, x Samples) error {
	return k.Aligner().SelfScores(ctx, dst, texts(x))
}

type editSimilarityNode struct{ levenshteinNode }

func (editSimilarityNode) Describe(Kernel) string { return "edit similarity" }

func (n editSimilarityNode) compare(ctx context.Context, k Kernel, dst linalg.Matrix, x, z Samples) error {
	if err := n.levenshteinNode.compare(ctx, k, dst, x, z); err != nil {
		return err
	}
	left, right := onBoth(x, z, func(side Samples) (lengths []float64) {
		for _, text := range texts(side) {
			lengths = append(lengths, float64(utf8.RuneCountInString(text)))
		}
		return lengths
	})
	for i, length := range left {
		row := dst.Row(i)
		for j, d := range row {
			row[j] = 1 - 2*d/max(1, length+right[j]+d) // two empty strings give 1
		}
	}
	return nil
}

func (editSimilarityNode) self(_ context.Context, _ Kernel, dst []float64, _ Samples) error {
	floats.AddConst(1, dst)
	return nil
}
