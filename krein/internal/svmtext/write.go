package svmtext

import (
	"bufio"
	"io"
	"strconv"

	"github.com/kreinlab/kreinlab/krein/internal/rows"
)

// Write writes x with the labels y, or with zeros if y is nil. Numbers read back exactly, and so does the
// width: the first row always lists the last column. The precomputed form numbers its rows at index 0 and
// lists every entry, since LIBSVM finds a kernel value by its position.
func Write(w io.Writer, x rows.Set, y []float64, precomputed bool) error {
	out := bufio.NewWriterSize(w, 64<<10)
	var line []byte
	for i := range x.Len() {
		label := 0.0
		if y != nil {
			label = y[i]
		}
		line = strconv.AppendFloat(line[:0], label, 'g', -1, 64)
		if precomputed {
			line = strconv.AppendInt(append(line, " 0:"...), int64(i+1), 10)
		}
		last := 0
		for k, value := range x.Stored(i) {
			if x.Sparse != nil {
				k = int(x.Sparse.Index[x.Sparse.Start[i]+k])
			}
			if value != 0 || precomputed {
				line, last = appendEntry(line, k+1, value), k+1
			}
		}
		if i == 0 && last < x.Width() {
			line = appendEntry(line, x.Width(), 0)
		}
		if _, err := out.Write(append(line, '\n')); err != nil {
			return err
		}
	}
	return out.Flush()
}

func appendEntry(line []byte, index int, value float64) []byte {
	line = strconv.AppendInt(append(line, ' '), int64(index), 10)
	return strconv.AppendFloat(append(line, ':'), value, 'g', -1, 64)
}
