package plane

import (
	"slices"
	"strconv"

	"github.com/kreinlab/kreinlab/krein"
)

// Numbers reads labels as numbers, and reports whether they all are.
func Numbers(texts []string) ([]float64, bool) {
	values := make([]float64, len(texts))
	for i, text := range texts {
		var err error
		if values[i], err = strconv.ParseFloat(text, 64); err != nil {
			return nil, false
		}
	}
	return values, true
}

// Numeric reports whether the data's labels are numbers and not text.
func Numeric(data *krein.Data) bool {
	values, ok := Numbers(data.ClassNames())
	return ok && slices.Equal(values, data.Classes())
}
