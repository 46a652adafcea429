package krein

import (
	"cmp"
	"os"
	"path/filepath"

	"github.com/kreinlab/kreinlab/krein/internal/kernel/gram"
	"github.com/kreinlab/kreinlab/krein/internal/num/pairwise"
)

// Substitution gives the score of aligning one letter with another.
type Substitution struct{ s *pairwise.Substitution }

// BLOSUM62 is Henikoff and Henikoff's substitution matrix for proteins. Its letters are upper case: the 20 amino acids,
// the ambiguity codes B, Z and X, and the stop *.
func BLOSUM62() Substitution { return Substitution{new(pairwise.BLOSUM62())} }

// MatchMismatch scores two equal letters by match and any others by mismatch, which is usually negative.
// It takes every Unicode code point.
func MatchMismatch(match, mismatch float64) Substitution {
	return Substitution{new(pairwise.MatchMismatch(match, mismatch))}
}

// LoadSubstitution reads a symmetric substitution matrix in NCBI's layout, as BLAST and EMBOSS use: comments after #, a
// line of letters, and for each letter a line with that letter and its scores. Any other text gives [ErrFormat].
// A saved model holds the scores, and does not need the file.
func LoadSubstitution(path string) (Substitution, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return Substitution{}, err
	}
	s, err := pairwise.ParseSubstitution(filepath.Base(path), string(text))
	if err != nil {
		return Substitution{}, err
	}
	return Substitution{&s}, nil
}

// String names the scores.
func (s Substitution) String() string {
	return cmp.Or(s.s, &pairwise.Substitution{Name: "empty substitution matrix"}).Name
}

// LocalAlignment is the Smith–Waterman score of two strings: that of the best alignment of a piece of one with a piece
// of the other. A gap of k letters costs open + (k − 1)·extend, with open ≥ extend ≥ 0. A letter that the substitution
// does not score is an error.
//
// The score grows with the strings' lengths, so it is usual to [Kernel.Normalise] it. It is indefinite on most data.
func LocalAlignment(scores Substitution, open, extend float64) Kernel {
	return Kernel{k: gram.Kernel{Kind: gram.LocalAlignment, Params: []float64{open, extend}, Substitution: scores.s}}
}

// GlobalAlignment is the Needleman–Wunsch score: as [LocalAlignment], but of the whole strings. Gaps at their ends cost
// as much as any others.
func GlobalAlignment(scores Substitution, open, extend float64) Kernel {
	return Kernel{k: gram.Kernel{Kind: gram.GlobalAlignment, Params: []float64{open, extend}, Substitution: scores.s}}
}

// EditSimilarity is 1 − 2d/(len x + len z + d), for the [Levenshtein] distance d of two strings. It lies from 0 to 1,
// and is 1 only for equal strings.
func EditSimilarity() Kernel { return Kernel{k: gram.Kernel{Kind: gram.EditSimilarity}} }
