// Package cell does what a typical notebook cell does.
package cell

import (
	"github.com/kreinlab/kreinlab/krein"
	"github.com/kreinlab/kreinlab/widgets"
)

// Run fits an SVM and draws its boundary.
func Run() error {
	data := krein.Moons(600, 0.1, 1)
	return widgets.Boundary(data, krein.Must(krein.SVC(krein.RBF(1)).Fit(widgets.Context(), data))).Show()
}
