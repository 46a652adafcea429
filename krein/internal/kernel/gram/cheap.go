package gram

// IsCheap reports whether computing a row of the matrix again takes about as long as storing it and reading it back.
func IsCheap(source Source) bool {
	switch s := source.(type) {
	case Stored:
		return true
	case Computed:
		return isCheap(s.term)
	}
	return false
}

func isCheap(term Term) bool {
	t, declared := term.(interface{ cheap() bool })
	return declared && t.cheap()
}

// cheapWidth is the most features for which a cache of kernel rows did not speed up an SVM's fit.
const cheapWidth = 128

func (d dot) cheap() bool    { return d.x.Width() <= cheapWidth }
func (r radial) cheap() bool { return isCheap(r.products) }
