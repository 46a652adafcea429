package wire

import (
	"bufio"
	"context"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"io"
	"reflect"
	"runtime"
	"slices"
	"unsafe"
)

// Encode writes value. Pointers and slices that are the same stay so. If the value holds a function, or in an interface
// a type that is not listed, the error is a *CodeError.
func (c *Codec) Encode(ctx context.Context, w io.Writer, value any) error {
	return encoder{Codec: c, ctx: ctx, seen: map[address]int{}}.run(w, value)
}

// Key returns a hexadecimal digest of the contents of values, apart from fields tagged `digest:"-"`. Unlike a digest of
// package digest, it is the same before encoding and after decoding. Errors are as for Encode.
func (c *Codec) Key(ctx context.Context, values ...any) (string, error) {
	const length = 16 // bytes
	hash := sha256.New()
	for _, value := range values {
		if err := (encoder{Codec: c, ctx: ctx}).run(hash, value); err != nil {
			return "", err
		}
	}
	return hex.EncodeToString(hash.Sum(nil)[:length]), nil
}

// Find returns the outermost structs of type T within a value that has a Key.
func Find[T any](ctx context.Context, c *Codec, value any) (found []any) {
	takes := func(v reflect.Value) bool {
		if v.Type() != reflect.TypeFor[T]() {
			return false
		}
		found = append(found, v.Interface())
		return true
	}
	_ = encoder{Codec: c, ctx: ctx, takes: takes}.run(io.Discard, value) // only a cancellation can end it early
	return found
}

// address identifies a pointer or a slice.
type address struct {
	start  unsafe.Pointer
	length int
	of     reflect.Type
}

// encoder walks addressable values. Its writer keeps the first error for Flush.
type encoder struct {
	*Codec
	ctx   context.Context
	w     *bufio.Writer
	seen  map[address]int          // nil for a key, which goes by contents alone
	takes func(reflect.Value) bool // if set, the structs that it takes are not entered
}

func (e encoder) run(w io.Writer, value any) error {
	e.w = bufio.NewWriter(w)
	if err := e.value(reflect.ValueOf(&value).Elem()); err != nil {
		return err
	}
	return e.w.Flush()
}

func (e encoder) number(n int) {
	_, _ = e.w.Write(binary.AppendUvarint(e.w.AvailableBuffer(), uint64(n)))
}

func (e encoder) text(s string) {
	e.number(len(s))
	_, _ = e.w.WriteString(s)
}

func (e encoder) flag(set bool) { _, _ = e.w.Write(bytesOf(reflect.ValueOf(&set).Elem(), 1)) }

func (e encoder) value(v reflect.Value) error {
	switch kind := v.Kind(); {
	case isPlain(v.Type()):
		_, _ = e.w.Write(bytesOf(v, 1))
	case kind == reflect.String:
		e.text(v.String())
	case kind == reflect.Struct:
		return e.fields(v)
	case kind == reflect.Array:
		return e.items(v)
	case kind == reflect.Slice:
		if e.introduce(v, v.Len()) {
			e.number(v.Len())
			return e.items(v)
		}
	case kind == reflect.Pointer:
		if e.introduce(v, 0) {
			return e.value(v.Elem())
		}
	case v.Type() == errorType:
		err, _ := reflect.TypeAssert[error](v)
		e.error(err)
	case kind == reflect.Interface:
		return e.dynamic(v)
	case v.IsNil():
	case kind == reflect.Func:
		return &CodeError{What: "function", Symbol: runtime.FuncForPC(v.Pointer()).Name()}
	default:
		return &CodeError{What: "type", Name: v.Type().String()}
	}
	return nil
}

// introduce starts a pointer or a slice, and reports whether its contents must follow.
func (e encoder) introduce(v reflect.Value, length int) bool {
	if v.IsNil() {
		e.number(isNil)
		return false
	}
	at := address{v.UnsafePointer(), length, v.Type()}
	if earlier, found := e.seen[at]; found {
		e.number(firstReference + earlier)
		return false
	}
	if e.seen != nil {
		e.seen[at] = len(e.seen)
	}
	e.number(isNew)
	return true
}

func (e encoder) items(v reflect.Value) error {
	const betweenChecks = 1 << 24 // bytes
	if v.Len() > 0 && isPlain(v.Type().Elem()) {
		for piece := range slices.Chunk(bytesOf(v.Index(0), v.Len()), betweenChecks) {
			if err := e.ctx.Err(); err != nil {
				return err
			}
			_, _ = e.w.Write(piece)
		}
		return nil
	}
	for i := range v.Len() {
		if err := e.value(v.Index(i)); err != nil {
			return err
		}
	}
	return nil
}

func (e encoder) fields(v reflect.Value) error {
	if e.takes != nil && e.takes(v) {
		return nil
	}
	for i := range v.NumField() {
		field := v.Type().Field(i)
		if isLeftOut(field) || e.seen == nil && field.Tag.Get("digest") == "-" {
			continue
		}
		if err := e.value(fieldOf(v, i)); err != nil {
			return nameAfter(v, err)
		}
	}
	return nil
}

// nameAfter gives a function that has no name yet that of the struct around it.
func nameAfter(holder reflect.Value, err error) error {
	code, isCode := errors.AsType[*CodeError](err)
	for _, label := range []string{"Name", "name"} {
		name := holder.FieldByName(label)
		if isCode && code.Name == "" && name.Kind() == reflect.String {
			code.Name = name.String()
		}
	}
	return err
}

func (e encoder) error(err error) {
	e.flag(err != nil)
	if err == nil {
		return
	}
	e.text(err.Error())
	for _, sentinel := range e.sentinels {
		e.flag(errors.Is(err, sentinel))
	}
}

// dynamic writes the type and the value that an interface holds.
func (e encoder) dynamic(v reflect.Value) error {
	if v.IsNil() {
		e.text("")
		return nil
	}
	inner := reflect.New(v.Elem().Type()).Elem()
	inner.Set(v.Elem())
	t, isPointer := inner.Type(), inner.Kind() == reflect.Pointer
	if isPointer {
		t = t.Elem()
	} else if t.Implements(adapterType) {
		return e.dynamic(fieldOf(inner, 0))
	}
	name, listed := e.nameOf(t)
	if !listed {
		return &CodeError{What: "type", Name: t.String()}
	}
	e.text(name)
	e.flag(isPointer)
	return e.value(inner)
}
