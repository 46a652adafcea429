package arrays

import (
	"cmp"
	"encoding/binary"
	"encoding/json"
	"errors"
	"io"
	"slices"

	"github.com/kreinlab/kreinlab/krein/internal/format/input"
)

var safetensorsTypes = map[string]Element{
	"F64": Float64, "F32": Float32, "F16": Float16, "BF16": BFloat16,
	"I64": Int64, "I32": Int32, "I16": Int16, "I8": Int8,
	"U64": Uint64, "U32": Uint32, "U16": Uint16, "U8": Uint8,
	"BOOL": Uint8,
}

type tensorEntry struct {
	name    string
	Type    string   `json:"dtype"`
	Shape   []int    `json:"shape"`
	Offsets [2]int64 `json:"data_offsets"`
}

// readSafetensors reads the length of a JSON header, the header, and then the tensors end to end.
func readSafetensors(f *input.File, wanted func(name string) bool) ([]Array, error) {
	entries, err := readTensorEntries(f)
	if err != nil {
		return nil, err
	}
	all, at := make([]Array, len(entries)), int64(0)
	for k, entry := range entries {
		a := &all[k]
		a.Name, a.Shape = entry.name, entry.Shape
		e, known := safetensorsTypes[entry.Type]
		from, to := entry.Offsets[0], entry.Offsets[1]
		switch {
		case to > f.MaxBytes():
			return nil, io.ErrUnexpectedEOF
		case from != at || to < from || slices.ContainsFunc(a.Shape, func(d int) bool { return d < 0 }),
			known && Count(a.Shape)*float64(e.Size) != float64(to-from):
			return nil, errors.New("the shape and the offsets of " + input.Quote(a.Name) + " disagree")
		case !known:
			a.Unsupported = "numbers of type " + input.Quote(entry.Type) + ": convert it with float()"
		}
		at = to
		if !known || !wanted(a.Name) {
			_, err = io.CopyN(io.Discard, f, to-from)
		} else {
			a.X, err = e.readDense(f, f, a.Shape, false)
		}
		if err != nil {
			return nil, err
		}
	}
	return all, expectEnd(f)
}

// readTensorEntries returns the header's tensors in the order they are stored in.
func readTensorEntries(f *input.File) ([]tensorEntry, error) {
	const decodingCost = 16 // bytes of memory for each byte of JSON
	var length uint64
	if err := binary.Read(f, binary.LittleEndian, &length); err != nil {
		return nil, err
	}
	if length > uint64(f.MaxBytes()) {
		return nil, io.ErrUnexpectedEOF
	}
	if err := f.Afford(decodingCost * float64(length)); err != nil {
		return nil, err
	}
	header := make([]byte, length)
	if _, err := io.ReadFull(f, header); err != nil {
		return nil, err
	}
	var byName map[string]json.RawMessage
	if err := json.Unmarshal(header, &byName); err != nil {
		return nil, err
	}
	delete(byName, "__metadata__")
	var entries []tensorEntry
	for name, text := range byName {
		entry := tensorEntry{name: name}
		if err := json.Unmarshal(text, &entry); err != nil {
			return nil, err
		}
		entries = append(entries, entry)
	}
	slices.SortFunc(entries, func(a, b tensorEntry) int {
		return cmp.Or(slices.Compare(a.Offsets[:], b.Offsets[:]), cmp.Compare(a.name, b.name))
	})
	return entries, nil
}
