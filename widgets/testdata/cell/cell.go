// Cell does what a typical notebook cell does: it fits an SVM and draws its boundary.
package main

import (
	"github.com/kreinlab/kreinlab/krein"
	"github.com/kreinlab/kreinlab/widgets"
)

func main() {
	data := krein.Moons(600, 0.1, 1)
	_ = widgets.Boundary(data, krein.Must(krein.SVC(krein.RBF(1)).Fit(widgets.Context(), data))).Show()
}
