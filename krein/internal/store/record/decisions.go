package record

import (
	"errors"

	"github.com/kreinlab/kreinlab/krein/internal/base/lists"
	"github.com/kreinlab/kreinlab/krein/internal/solve/calibrate"
	"github.com/kreinlab/kreinlab/krein/internal/store/modelfile"
)

// Calibrated is a classifier with a sigmoid for each column of its scores. It is in format 2.
type Calibrated struct {
	Sigmoids []Sigmoid      `json:"sigmoids"`
	Inner    modelfile.Body `json:"inner"`
}

// Calibrated returns the record of a calibration.
func (e *Encoder) Calibrated(sigmoids []calibrate.Sigmoid, inner modelfile.Body) Calibrated {
	e.NeedVersion(2)
	return Calibrated{lists.Map(sigmoids, encodeSigmoid), inner}
}

// Calibrated returns the sigmoids in r.
func (d *Decoder) Calibrated(r Calibrated) []calibrate.Sigmoid {
	if len(r.Sigmoids) == 0 {
		d.Fail(errors.New("the calibration has no sigmoids"))
	}
	return lists.Map(r.Sigmoids, Sigmoid.decode)
}

// Thresholded is a classifier of two classes that predicts the second where its score is above Cut. It is in format 2.
type Thresholded struct {
	Cut     float64        `json:"cut"`
	Classes []string       `json:"classes"`        // for printing only
	Rule    string         `json:"rule,omitempty"` // likewise
	Inner   modelfile.Body `json:"inner"`
}

// Thresholded returns the record of a decision threshold.
func (e *Encoder) Thresholded(cut float64, classes []string, rule string, inner modelfile.Body) Thresholded {
	e.NeedVersion(2)
	return Thresholded{cut, classes, rule, inner}
}
