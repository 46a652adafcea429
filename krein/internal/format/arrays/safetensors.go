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
func readSafetensors(f *input.File, wanted func(name string) bool) (all []Array) {
	at := int64(0)
	for _, entry := range readTensorEntries(f) {
		a := Array{Name: entry.name, Shape: entry.Shape}
		e, known := safetensorsTypes[entry.Type]
		from, to := entry.Offsets[0], entry.Offsets[1]
		switch {
		case to > f.MaxBytes():
			input.AbortOn(io.ErrUnexpectedEOF)
		case from != at || to < from || slices.ContainsFunc(a.Shape, func(d int) bool { return d < 0 }),
			known && Count(a.Shape)*float64(e.Size) != float64(to-from):
			input.AbortOn(errors.New("the shape and the offsets of " + input.Quote(a.Name) + " disagree"))
		case !known:
			a.Unsupported = "numbers of type " + input.Quote(entry.Type) + ": convert it with float()"
		}
		if known && wanted(a.Name) {
			a.X = dense(f, e.Read(f, f, int(Count(a.Shape))), a.Shape, false)
		} else {
			_, err := io.CopyN(io.Discard, f, to-from)
			input.AbortOn(err)
		}
		all, at = append(all, a), to
	}
	expectEnd(f)
	return all
}

// readTensorEntries returns the header's tensors in the order they are stored in.
func readTensorEntries(f *input.File) (entries []tensorEntry) {
	const decodingCost = 16 // bytes of memory for each byte of JSON
	length := binary.LittleEndian.Uint64(readBytes(f, 8))
	if length > uint64(f.MaxBytes()) {
		input.AbortOn(io.ErrUnexpectedEOF)
	}
	input.AbortOn(f.Afford(decodingCost * float64(length)))
	var byName map[string]json.RawMessage
	input.AbortOn(json.Unmarshal(readBytes(f, int(length)), &byName))
	delete(byName, "__metadata__")
	for name, text := range byName {
		entry := tensorEntry{name: name}
		input.AbortOn(json.Unmarshal(text, &entry))
		entries = append(entries, entry)
	}
	slices.SortFunc(entries, func(a, b tensorEntry) int {
		return cmp.Or(slices.Compare(a.Offsets[:], b.Offsets[:]), cmp.Compare(a.name, b.name))
	})
	return entries
}
