package netfile

import (
	"bytes"
	"io"
	"io/fs"
	"math"
	"path"
	"strconv"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/kreinlab/kreinlab/krein/internal/format/arrays"
	"github.com/kreinlab/kreinlab/krein/internal/format/input"
)

// tensor is a constant of the graph.
type tensor struct {
	shape   []int
	values  []float64
	integer bool
}

// storage is how an ONNX data type is kept: as raw elements, or in a repeated field.
type storage struct {
	arrays.Element
	field protowire.Number
	wire  protowire.Type
}

// The ONNX data types that are read.
const (
	typeFloat, typeInt32, typeInt64, typeBool, typeFloat16, typeDouble, typeBFloat16 = 1, 6, 7, 9, 10, 11, 16

	typeString = 8 // for labels only
)

var storages = map[uint64]storage{
	typeFloat:    {arrays.Float32, tensorFloats, protowire.Fixed32Type},
	typeDouble:   {arrays.Float64, tensorDoubles, protowire.Fixed64Type},
	typeFloat16:  {arrays.Float16, tensorInt32s, protowire.VarintType},
	typeBFloat16: {arrays.BFloat16, tensorInt32s, protowire.VarintType},
	typeInt32:    {arrays.Int32, tensorInt32s, protowire.VarintType},
	typeInt64:    {arrays.Int64, tensorInt64s, protowire.VarintType},
	typeBool:     {arrays.Uint8, tensorInt32s, protowire.VarintType},
}

func (g *graph) readTensor(m message) (t tensor, err error) {
	name, kind := input.Quote(m.text(tensorName)), m.get(tensorType).number
	stored, ok := storages[kind]
	if !ok {
		return t, input.Errorf("the tensor %s has ONNX data type %d, which is not supported: "+
			"export the network in floating point, without quantisation", name, kind)
	}
	for _, d := range g.repeated(m, tensorDims, protowire.VarintType) {
		t.shape = append(t.shape, int(min(d, math.MaxInt32)))
	}
	t.integer = stored.Kind == 'i' || stored.Kind == 'u'
	count := arrays.Count(t.shape)
	size := count * float64(stored.Size)
	raw := m.get(tensorRaw)
	switch external := g.children(m, tensorExternal); {
	case raw.id == tensorRaw && float64(len(raw.bytes)) == size:
		t.values = stored.Read(g.file, bytes.NewReader(raw.bytes), int(count))
	case external != nil:
		t.values, err = g.readExternal(external, stored.Element, count)
	default:
		t.values = g.decode(m, stored.field, stored)
	}
	if err == nil && float64(len(t.values)) != count {
		err = input.Errorf("the tensor %s does not hold the %s numbers that it declares: export the network again",
			name, arrays.FormatShape(t.shape))
	}
	return t, err
}

func (g *graph) decode(m message, id protowire.Number, stored storage) []float64 {
	words := g.repeated(m, id, stored.wire)
	g.spend(len(words))
	values := make([]float64, len(words))
	for i, word := range words {
		values[i] = stored.FromBits(word)
	}
	return values
}

// readExternal reads weights from a file beside the model.
func (g *graph) readExternal(entries []message, e arrays.Element, count float64) ([]float64, error) {
	where := map[string]string{"offset": "0"}
	for _, entry := range entries {
		where[entry.text(entryKey)] = entry.text(entryValue)
	}
	name, size := path.Clean(where["location"]), count*float64(e.Size)
	offset, err := strconv.ParseUint(where["offset"], 10, 63)
	if length, given := where["length"]; err != nil || given && length != strconv.FormatFloat(size, 'f', 0, 64) {
		return nil, input.Errorf(notONNX)
	}
	if !fs.ValidPath(name) {
		return nil, input.Errorf("the weights are said to be in %s, which is outside the model's folder: "+
			"export the network again", input.Quote(name))
	}
	info, err := fs.Stat(g.folder, name)
	switch {
	case err != nil:
		return nil, input.Errorf("the weights are in a second file, which must be in the model's folder: %w", err)
	case !info.Mode().IsRegular() || float64(offset)+size > float64(info.Size()):
		return nil, input.Errorf("the file of weights %s is cut short, or belongs to another model: "+
			"copy or export it again", input.Quote(name))
	}
	file, err := g.folder.Open(name)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }() // it is only read
	if at, ok := file.(io.ReaderAt); ok {
		return e.Read(g.file, io.NewSectionReader(at, int64(offset), int64(size)), int(count)), nil
	}
	return nil, nil
}
