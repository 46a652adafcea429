package wire

import (
	"bufio"
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"reflect"
	"slices"
)

// Decode reads a value that the same build encoded. It trusts the lengths in its input, so check that first.
func (c *Codec) Decode(r io.Reader) (value any, err error) {
	d := decoder{Codec: c, r: bufio.NewReader(r)}
	d.value(reflect.ValueOf(&value).Elem())
	return value, d.err
}

// decoder fills addressable zero values. After an error it reads only zeros.
type decoder struct {
	*Codec
	r    *bufio.Reader
	seen []reflect.Value // the pointers and slices so far
	err  error
}

func (d *decoder) read(dst []byte) {
	if d.err == nil {
		_, d.err = io.ReadFull(d.r, dst)
	}
}

func (d *decoder) number() int {
	if d.err != nil {
		return 0
	}
	n, err := binary.ReadUvarint(d.r)
	if d.err = err; err != nil {
		return 0
	}
	return int(n)
}

func (d *decoder) text() string {
	text := make([]byte, d.number())
	d.read(text)
	return string(text)
}

func (d *decoder) flag() bool { return d.number() == 1 }

func (d *decoder) value(v reflect.Value) {
	switch kind := v.Kind(); {
	case isPlain(v.Type()):
		d.read(bytesOf(v, 1))
	case kind == reflect.String:
		v.SetString(d.text())
	case kind == reflect.Struct:
		d.fields(v)
	case kind == reflect.Array:
		d.items(v)
	case kind == reflect.Slice:
		if d.introduce(v) {
			length := d.number()
			v.Set(reflect.MakeSlice(v.Type(), length, length))
			d.seen = append(d.seen, v)
			d.items(v)
		}
	case kind == reflect.Pointer:
		if d.introduce(v) {
			v.Set(reflect.New(v.Type().Elem()))
			d.seen = append(d.seen, v)
			d.value(v.Elem())
		}
	case v.Type() == errorType:
		if d.flag() {
			v.Set(reflect.ValueOf(d.error()))
		}
	case kind == reflect.Interface:
		d.dynamic(v)
	}
}

// introduce reports whether the contents of a pointer or a slice follow. If they came earlier it sets v to them.
func (d *decoder) introduce(v reflect.Value) bool {
	start := d.number()
	if start >= firstReference {
		v.Set(d.seen[start-firstReference])
	}
	return start == isNew
}

func (d *decoder) items(v reflect.Value) {
	if v.Len() > 0 && isPlain(v.Type().Elem()) {
		d.read(bytesOf(v.Index(0), v.Len()))
		return
	}
	for i := range v.Len() {
		d.value(v.Index(i))
	}
}

func (d *decoder) fields(v reflect.Value) {
	for i := range v.NumField() {
		if !isLeftOut(v.Type().Field(i)) {
			d.value(fieldOf(v, i))
		}
	}
	if d.err == nil {
		d.restore(v.Addr().Interface())
	}
}

func (d *decoder) dynamic(v reflect.Value) {
	name := d.text()
	if name == "" {
		return
	}
	entry, listed := d.types[name]
	if !listed {
		d.err = cmp.Or(d.err, fmt.Errorf("the type %s is not listed", name))
		return
	}
	t := reflect.TypeOf(entry.Zero)
	if d.flag() {
		t = reflect.PointerTo(t)
	}
	inner := reflect.New(t).Elem()
	d.value(inner)
	if !t.Implements(v.Type()) {
		inner = reflect.ValueOf(entry.Adapt(inner.Interface()))
	}
	v.Set(inner)
}

// decodedError reads as the error that was encoded, and matches the same sentinels.
type decodedError struct {
	error
	sentinels []error
}

func (e *decodedError) Is(target error) bool { return slices.Contains(e.sentinels, target) }

func (d *decoder) error() error {
	err := &decodedError{error: errors.New(d.text())}
	for _, sentinel := range d.sentinels {
		if d.flag() {
			err.sentinels = append(err.sentinels, sentinel)
		}
	}
	return err
}
