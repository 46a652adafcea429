// Package wire carries Go values, private fields included, from one process to another of the same build. The bytes
// follow the layout of the types and of the processor, so they are no file format: whoever keeps them must keep the
// identity of the build too.
//
// A field tagged `wire:"-"` is left out. So is one tagged `digest:"-"` that is a pointer, a map, a function or a type
// of package sync, since those hold what a process has worked out for itself.
package wire

import (
	"cmp"
	"fmt"
	"path"
	"reflect"
	"strings"
	"unsafe"
)

// Type is a type that may lie in an interface, itself or behind one pointer.
type Type struct {
	// Zero is any value of the type.
	Zero any
	// Generic lets the type stand for every instantiation of itself. Their layouts must be the same.
	Generic bool
	// Adapt, if set, wraps a value that does not implement the interface that it is decoded into.
	Adapt func(value any) any
}

// Adapter is a struct that Adapt returns. It is written as its first field, which is an interface.
type Adapter interface{ IsAdapter() }

// Codec encodes and decodes values.
type Codec struct {
	types     map[string]Type
	sentinels []error
	restore   func(pointer any)
}

// New returns the codec of the given types. An error keeps its text, and which of the sentinels it matches. The
// function restore is given a pointer to each struct that has been decoded, to fill in the fields that were left out.
func New(types []Type, sentinels []error, restore func(pointer any)) *Codec {
	c := &Codec{map[string]Type{}, sentinels, restore}
	for _, entry := range types {
		full, generic := names(reflect.TypeOf(entry.Zero))
		if entry.Generic {
			full = generic
		}
		c.types[full] = entry
	}
	return c
}

// names returns the name of t, and that without its type arguments.
func names(t reflect.Type) (full, generic string) {
	full = t.PkgPath() + " " + t.String()
	if t.Name() == "" {
		return full, full
	}
	generic, _, _ = strings.Cut(full, "[")
	return full, generic
}

// nameOf returns the name under which t is listed.
func (c *Codec) nameOf(t reflect.Type) (name string, listed bool) {
	full, generic := names(t)
	if _, listed := c.types[full]; listed {
		return full, true
	}
	return generic, c.types[generic].Generic
}

// CodeError reports a value whose behaviour its contents do not fix.
type CodeError struct {
	// What is "function" or "type".
	What string
	// Name is the type's name. Of a function it is the Name or name of the nearest struct around it that has one.
	Name string
	// Symbol is what the compiler calls the function.
	Symbol string
}

func (e *CodeError) Error() string {
	return fmt.Sprintf("your own %s %q", e.What, cmp.Or(e.Name, path.Base(e.Symbol)))
}

var (
	errorType   = reflect.TypeFor[error]()
	adapterType = reflect.TypeFor[Adapter]()
)

// A pointer or a slice starts with one of these. A larger number refers to one that came earlier.
const (
	isNil = iota
	isNew
	firstReference
)

func isLeftOut(field reflect.StructField) bool {
	kind := field.Type.Kind()
	isState := kind == reflect.Pointer || kind == reflect.Map || kind == reflect.Func || field.Type.PkgPath() == "sync"
	return field.Tag.Get("wire") == "-" || field.Tag.Get("digest") == "-" && isState
}

// isPlain reports whether a value of type t is a bool or a number, and so is its bytes.
func isPlain(t reflect.Type) bool { return reflect.Bool <= t.Kind() && t.Kind() <= reflect.Complex128 }

// bytesOf returns the memory of count plain values, of which the addressable v is the first.
func bytesOf(v reflect.Value, count int) []byte {
	return unsafe.Slice((*byte)(v.Addr().UnsafePointer()), count*int(v.Type().Size()))
}

// fieldOf returns a field of an addressable struct, to be read and set even if it is private.
func fieldOf(v reflect.Value, i int) reflect.Value {
	field := v.Field(i)
	return reflect.NewAt(field.Type(), field.Addr().UnsafePointer()).Elem()
}
