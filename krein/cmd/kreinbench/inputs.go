package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"codeberg.org/sbinet/npyio"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/kreinlab/kreinlab/krein"
	"github.com/kreinlab/kreinlab/krein/internal/num/eigen"
	"github.com/kreinlab/kreinlab/krein/internal/num/linalg"
)

// An input writes a contest's files to the job's folder, and sets the job's paths. A .npy file has the
// labels, if any, in its last column.
type input func(j *job) error

// errNoData means that a public data set is not at hand, and its contest is skipped.
var errNoData = errors.New("needs -data, a folder with the LIBSVM data sets in libsvm/, USPS in images/, " +
	"and peptides/ and series/")

func newRandom() *rand.Rand { return rand.New(rand.NewPCG(1, 2)) }

func normalMatrix(random *rand.Rand, rows, cols int, scale float64) *mat.Dense {
	entries := make([]float64, rows*cols)
	for i := range entries {
		entries[i] = scale * random.NormFloat64()
	}
	return mat.NewDense(rows, cols, entries)
}

func view(m *mat.Dense) linalg.Matrix {
	raw := m.RawMatrix()
	return linalg.Matrix{Rows: raw.Rows, Cols: raw.Cols, Stride: raw.Stride, Data: raw.Data}
}

func writeFile(path string, write func(*bufio.Writer) error) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	w := bufio.NewWriter(file)
	return errors.Join(write(w), w.Flush(), file.Close())
}

func matrix(build func() *mat.Dense) input {
	return func(j *job) error {
		j.Train = filepath.Join(j.Folder, "train.npy")
		return writeFile(j.Train, func(w *bufio.Writer) error { return npyio.Write(w, build()) })
	}
}

func normal(rows, cols int, scale float64) input {
	return matrix(func() *mat.Dense { return normalMatrix(newRandom(), rows, cols, scale) })
}

func symmetricMatrix(n int) *mat.Dense {
	m := normalMatrix(newRandom(), n, n, 1)
	linalg.MirrorLower(view(m))
	return m
}

func symmetric(n int) input { return matrix(func() *mat.Dense { return symmetricMatrix(n) }) }

// clustered has its eigenvalues in five groups, each about 1e-10 wide, behind a random rotation.
func clustered(n int) input {
	return func(j *job) error {
		random, m := newRandom(), symmetricMatrix(n)
		_, rotation, err := eigen.All(context.Background(), view(m))
		if err != nil {
			return err
		}
		scaled := rotation.Clone()
		for i := range n {
			floats.Scale(float64(i%5-2)+1e-10*random.Float64(), scaled.Row(i))
		}
		linalg.Mul(view(m), 1, rotation, linalg.Trans, scaled, linalg.NoTrans, 0)
		linalg.MirrorLower(view(m))
		return matrix(func() *mat.Dense { return m })(j)
	}
}

// labelled has normal features of total variance 1. Its labels are a smooth function of four, plus noise.
func labelled(rows, width int, label func(float64) float64) input {
	return matrix(func() *mat.Dense {
		scale := math.Sqrt(float64(width))
		m := normalMatrix(newRandom(), rows, width+1, 1/scale)
		for i := range rows {
			x := m.RawRowView(i)
			x[width] = label(scale*x[0] + math.Sin(scale*x[1]) + scale*scale*x[2]*x[3]/2 + scale*x[width]/4)
		}
		return m
	})
}

func twoClasses(rows, width int) input {
	return labelled(rows, width, func(v float64) float64 { return math.Copysign(1, v) })
}

func measurements(rows, width int) input {
	return labelled(rows, width, func(v float64) float64 { return v })
}

func scaled(data func() *krein.Data) input {
	return matrix(func() *mat.Dense {
		d, _ := krein.Standardise().FitApply(data(), data())
		var m mat.Dense
		m.Augment(d.X(), mat.NewVecDense(d.Len(), d.Y()))
		return &m
	})
}

var breastCancer, iris, digits = scaled(krein.BreastCancer), scaled(krein.Iris), scaled(krein.Digits)

func moons(rows int) input { return scaled(func() *krein.Data { return krein.Moons(rows, 0.1, 1) }) }

// files names public data sets in LIBSVM text. A quick run takes a sample of each.
func files(train, test string) input {
	place := func(j *job, name string) (string, error) {
		path := filepath.Join(j.Data, "libsvm", name)
		if _, err := os.Stat(path); err != nil {
			return "", errNoData
		}
		if !j.Quick {
			return path, nil
		}
		data, err := krein.Read(path).Load()
		if err != nil {
			return "", err
		}
		path = filepath.Join(j.Folder, name)
		return path, data.Sample(300, 1).WriteLIBSVM(path)
	}
	return func(j *job) (err error) {
		if j.Train, err = place(j, train); err == nil {
			j.Test, err = place(j, test)
		}
		return err
	}
}

// text is a file of at least the given size, with a label and 40 numbers of six digits on each line.
func text(extension string, bytes int) input {
	return func(j *job) error {
		j.Train = filepath.Join(j.Folder, "rows"+extension)
		return writeFile(j.Train, func(w *bufio.Writer) error {
			random, line := newRandom(), []byte{}
			for written := 0; written < bytes; written += len(line) {
				line = strconv.AppendInt(line[:0], random.Int64N(2), 10)
				for k := range int64(40) {
					if extension != ".libsvm" {
						line = append(line, ',')
					} else {
						line = append(strconv.AppendInt(append(line, ' '), 1+25*k+random.Int64N(25), 10), ':')
					}
					line = strconv.AppendFloat(line, random.NormFloat64(), 'g', 6, 64)
				}
				if extension == quotedCSV {
					line = fmt.Appendf(nil, `"%s"`, strings.ReplaceAll(string(line), ",", `","`))
				}
				line = append(line, '\n')
				if _, err := w.Write(line); err != nil {
					return err
				}
			}
			return nil
		})
	}
}

// quotedCSV is the extension of a table with every cell in quotes.
const quotedCSV = ".quoted.csv"
