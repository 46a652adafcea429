package wire

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"reflect"
	"strings"
	"testing"
)

type node struct {
	name        string
	numbers     []float64
	same, empty []float64
	grid        [2][]int32
	left, right *node
	held        any
	err         error
	f           func(float64) float64
	note        string `digest:"-"`
	state       *int   `digest:"-"`
	restored    bool   `wire:"-"`
}

type box[T any] struct{ held any }

func testCodec() *Codec {
	restore := func(pointer any) {
		if n, ok := pointer.(*node); ok {
			n.restored = true
		}
	}
	return New([]Type{{Zero: node{}}, {Zero: box[any]{}, Generic: true}}, []error{io.EOF, io.ErrShortWrite}, restore)
}

func sample() *node {
	numbers, leaf := []float64{math.Copysign(0, -1), math.Inf(1), 1.0 / 3}, &node{name: "\xff leaf"}
	return &node{
		numbers: numbers, same: numbers, empty: []float64{}, grid: [2][]int32{{-1}, nil}, left: leaf, right: leaf,
		held: box[int]{leaf}, err: fmt.Errorf("early: %w", io.EOF), note: "kept", state: new(int),
	}
}

func encoded(t *testing.T, value any) []byte {
	t.Helper()
	var file bytes.Buffer
	if err := testCodec().Encode(t.Context(), &file, value); err != nil {
		t.Fatal(err)
	}
	return file.Bytes()
}

func key(t *testing.T, value any) string {
	t.Helper()
	key, err := testCodec().Key(t.Context(), value)
	if err != nil {
		t.Fatal(err)
	}
	return key
}

func TestAValueComesBackWithItsSharing(t *testing.T) {
	want := sample()
	value, err := testCodec().Decode(bytes.NewReader(encoded(t, want)))
	if err != nil {
		t.Fatal(err)
	}
	got := value.(*node)
	for what, ok := range map[string]bool{
		"numbers":         reflect.DeepEqual(got.numbers, want.numbers) && math.Signbit(got.numbers[0]),
		"nil and empty":   got.empty != nil && reflect.DeepEqual(got.grid, want.grid),
		"shared slice":    &got.same[0] == &got.numbers[0],
		"shared pointer":  got.left == got.right && got.left.name == "\xff leaf",
		"generic type":    got.held == box[any]{got.left},
		"error":           got.err.Error() == "early: EOF" && errors.Is(got.err, io.EOF),
		"other sentinels": !errors.Is(got.err, io.ErrShortWrite) && got.left.err == nil,
		"tagged fields":   got.note == "kept" && got.state == nil && got.restored && got.left.restored,
		"key":             key(t, got) == key(t, want),
	} {
		if !ok {
			t.Errorf("%s: got %+v", what, got)
		}
	}
}

func TestAKeyGoesByContentsAlone(t *testing.T) {
	same, other := sample(), sample()
	same.right, same.note = &node{name: same.left.name}, "changed"
	other.numbers[0] = 0
	if want := key(t, sample()); key(t, same) != want || key(t, other) == want {
		t.Errorf("the keys are %s, for the same %s, and for another %s", want, key(t, same), key(t, other))
	}
}

func TestInputThatIsCutShortIsAnError(t *testing.T) {
	file := encoded(t, sample())
	for length := range file {
		if _, err := testCodec().Decode(bytes.NewReader(file[:length])); err == nil {
			t.Errorf("%d of %d bytes were decoded", length, len(file))
		}
	}
}

func TestCodeIsRefusedByName(t *testing.T) {
	for want, value := range map[string]any{
		`function "outer"`:       node{name: "outer", left: &node{f: math.Sin}},
		`function "inner"`:       node{name: "outer", left: &node{name: "inner", f: math.Sin}},
		`function "math.Sin"`:    node{f: math.Sin},
		`type "strings.Builder"`: node{name: "outer", held: new(strings.Builder)},
	} {
		err := testCodec().Encode(t.Context(), io.Discard, value)
		if err == nil || err.Error() != "your own "+want {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
