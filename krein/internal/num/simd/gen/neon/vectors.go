package main

// sweep calls body for each vector of the entries counted in register n, several to a turn while that many
// are left. Every length is a whole number of pairs of vectors.
func (f *file) sweep(n, several int, pointers []int, body func(vector int)) {
	for _, vectors := range []int{several, 2} {
		f.while("entries", n, f.lanes()*vectors, func() {
			for i := range vectors {
				body(i)
			}
			f.advance(16*vectors, pointers...)
		})
	}
}

// total leaves in the first lane of register first the sum of count registers from there, a power of two.
func (f *file) total(first, count int) {
	for ; count > 1; count /= 2 {
		for i := range count / 2 {
			f.lanewise(fadd, first+i, first+i, first+i+count/2)
		}
	}
	for range f.lanes() / 2 {
		f.lanewise(faddp, first, first, first)
	}
}

func (f *file) vectors() {
	const x, y, n, xs, ys, a = 0, 1, 2, 16, 17, 18

	f.begin("dotVector", "x, y *float64, n int", "float64")
	f.arguments("x", "y", "n")
	f.zero(0, 8)
	f.sweep(n, 8, []int{x, y}, func(i int) {
		f.load(xs, x, 16*i)
		f.load(ys, y, 16*i)
		f.lanewise(fmla, i, xs, ys)
	})
	f.total(0, 8)
	f.line("%s F0, %s", f.moveEntry(), f.slot("ret"))
	f.line("RET")

	update := func(name string, compute func(offset int)) {
		f.begin(name, "a float64, x, y *float64, n int", "")
		f.arguments("x", "y", "n")
		f.line("%s %s, F%d", f.moveEntry(), f.slot("a"), a)
		f.sweep(n, 8, []int{x, y}, func(i int) {
			f.load(xs, x, 16*i)
			compute(16 * i)
			f.store(ys, y, 16*i)
		})
		f.line("RET")
	}
	update("axpyVector", func(offset int) {
		f.load(ys, y, offset)
		f.lanewise(fmlaLane, ys, xs, a)
	})
	update("scaleVector", func(int) { f.lanewise(fmulLane, ys, xs, a) })
}

// symmetricRows keeps two sums for each row, in registers 0 to 7.
func (f *file) symmetricRows() {
	const x, y, n, a, aRow, weights, dots, firstRow = 0, 1, 2, 3, 4, 5, 6, 7
	const xs, ys, entries, firstWeight = 16, 17, 18, 20

	f.begin("symmetricRowsVector", "a *float64, aRow int, x, y *float64, n int, weights, dots *[8]float64", "")
	f.arguments("x", "y", "n", "a", "aRow", "weights", "dots")
	f.spread(firstRow, a, aRow, 8)
	f.zero(0, 16)
	pointers := []int{x, y}
	for r := range 8 {
		f.line("FMOVD %d(R%d), F%d", 8*r, weights, firstWeight+r)
		pointers = append(pointers, firstRow+r)
	}
	f.sweep(n, 4, pointers, func(i int) {
		f.load(xs, x, 16*i)
		f.load(ys, y, 16*i)
		for r := range 8 {
			f.load(entries, firstRow+r, 16*i)
			f.op(fmla, 2*r+i%2, entries, xs)
			f.op(fmlaLane, ys, entries, firstWeight+r)
		}
		f.store(ys, y, 16*i)
	})
	for r := range 8 {
		f.total(2*r, 2)
		f.line("FMOVD F%d, %d(R%d)", 2*r, 8*r, dots)
	}
	f.line("RET")
}
