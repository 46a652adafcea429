package netfile

import (
	"google.golang.org/protobuf/encoding/protowire"

	"github.com/kreinlab/kreinlab/krein/internal/format/input"
)

// The numbers of the fields that are read, from the ONNX specification.
const (
	modelGraph, modelOperatorSet, setDomain, setVersion = 7, 8, 1, 2

	graphNode, graphInitializer, graphInput, graphOutput = 1, 5, 11, 12

	nodeInput, nodeOutput, nodeName, nodeOperator, nodeAttribute, nodeDomain = 1, 2, 3, 4, 5, 7

	attributeName, attributeFloat, attributeInt, attributeString      = 1, 2, 3, 4
	attributeTensor, attributeFloats, attributeInts, attributeStrings = 5, 7, 8, 9

	tensorDims, tensorType, tensorFloats, tensorInt32s, tensorStrings, tensorInt64s = 1, 2, 4, 5, 6, 7
	tensorName, tensorRaw, tensorDoubles, tensorExternal                            = 8, 9, 10, 13

	entryKey, entryValue = 1, 2

	valueName, valueType, typeTensor, tensorTypeShape, shapeDim, dimValue = 1, 2, 1, 2, 1, 1
)

const notONNX = "this is not an ONNX or safetensors file, or it is cut short or damaged: export it again"

// field is one field of a Protocol Buffers message: a number or, if delimited, bytes.
type field struct {
	id        protowire.Number
	delimited bool
	number    uint64
	bytes     []byte
}

type message []field

func (g *graph) parse(data []byte) (m message) {
	for len(data) > 0 {
		id, wire, n := protowire.ConsumeTag(data)
		data = after(data, n)
		f := field{id: id, delimited: wire == protowire.BytesType}
		if f.delimited {
			f.bytes, n = protowire.ConsumeBytes(data)
		} else {
			f.number, n = consumeNumber(data, wire)
		}
		data = after(data, n)
		input.AbortOn(input.Append(g.file, (*[]field)(&m), f))
	}
	return m
}

// after returns what follows the n bytes that protowire consumed. A negative n is its sign of an error.
func after(data []byte, n int) []byte {
	if n < 0 {
		refuse(notONNX)
	}
	return data[n:]
}

func consumeNumber(data []byte, wire protowire.Type) (uint64, int) {
	switch wire {
	case protowire.VarintType:
		return protowire.ConsumeVarint(data)
	case protowire.Fixed64Type:
		return protowire.ConsumeFixed64(data)
	case protowire.Fixed32Type:
		v, n := protowire.ConsumeFixed32(data)
		return uint64(v), n
	}
	return 0, -1
}

// get returns the last field with the given number, or the zero field.
func (m message) get(id protowire.Number) (last field) {
	for _, f := range m {
		if f.id == id {
			last = f
		}
	}
	return last
}

func (m message) text(id protowire.Number) string { return string(m.get(id).bytes) }

func (m message) texts(id protowire.Number) (all []string) {
	for _, f := range m {
		if f.id == id {
			all = append(all, string(f.bytes))
		}
	}
	return all
}

// child descends through nested messages.
func (g *graph) child(m message, path ...protowire.Number) message {
	for _, id := range path {
		m = g.parse(m.get(id).bytes)
	}
	return m
}

func (g *graph) children(m message, id protowire.Number) (all []message) {
	for _, f := range m {
		if f.id == id {
			all = append(all, g.parse(f.bytes))
		}
	}
	return all
}

// repeated returns a repeated numeric field, packed or not.
func (g *graph) repeated(m message, id protowire.Number, wire protowire.Type) (all []uint64) {
	for _, f := range m {
		if f.id == id && !f.delimited {
			all = append(all, f.number)
		}
		for data := f.bytes; f.id == id && len(data) > 0; {
			v, n := consumeNumber(data, wire)
			data = after(data, n)
			input.AbortOn(input.Append(g.file, &all, v))
		}
	}
	return all
}
