// Package arff reads the tables of Weka's Attribute-Relation File Format, dense or sparse.
package arff

import (
	"bytes"
	"errors"
	"io"
	"strconv"
	"strings"

	"github.com/kreinlab/kreinlab/krein/internal/base/words"
	"github.com/kreinlab/kreinlab/krein/internal/format/input"
	"github.com/kreinlab/kreinlab/krein/internal/format/tabular"
)

// Recognise reports whether the first line that is neither blank nor a comment declares a relation.
func Recognise(preview []byte) bool {
	for line := range bytes.Lines(preview) {
		if words := bytes.Fields(line); len(words) > 0 && words[0][0] != '%' {
			return bytes.EqualFold(words[0], []byte("@relation"))
		}
	}
	return false
}

type attribute struct {
	tabular.Field
	values  map[string]bool // nil unless it is nominal
	omitted string          // what a sparse row means by leaving it out
}

// Source gives the instances of a file.
type Source struct {
	lines      *input.Lines
	attributes []attribute
	tokens     []token
	cells      []string
}

// Open reads the header.
func Open(lines *input.Lines) (*Source, error) {
	s := &Source{lines: lines}
	return s, s.readHeader()
}

// Fields returns the attributes. All but the numeric ones are text.
func (s *Source) Fields() []tabular.Field {
	fields := make([]tabular.Field, len(s.attributes))
	for j, a := range s.attributes {
		fields[j] = a.Field
	}
	return fields
}

// Rewind implements tabular.Source.
func (s *Source) Rewind() error {
	if err := s.lines.Rewind(); err != nil {
		return err
	}
	return s.readHeader()
}

// nextTokens returns those of the next line that has any.
func (s *Source) nextTokens() ([]token, error) {
	for {
		line, err := s.lines.Next()
		if err != nil {
			return nil, err
		}
		s.tokens, err = tokenise(s.tokens[:0], string(input.ToUTF8(line)))
		if err != nil || len(s.tokens) > 0 {
			return s.tokens, s.lines.Locate(err)
		}
	}
}

func (s *Source) readHeader() error {
	s.attributes = nil
	for {
		tokens, err := s.nextTokens()
		if errors.Is(err, io.EOF) {
			return input.Errorf("the ARFF file has no @data line, so it is cut short: copy or save it again")
		}
		if err != nil {
			return err
		}
		switch strings.ToLower(tokens[0].text) {
		case "@relation":
		case "@attribute":
			err = s.addAttribute(tokens[1:])
		case "@data":
			if len(s.attributes) > 0 && len(tokens) == 1 {
				return nil
			}
			err = input.Errorf("@data must follow the attributes, on a line of its own")
		default:
			err = input.Errorf("%s is neither @attribute nor @data: start a comment with %%",
				input.Quote(tokens[0].text))
		}
		if err != nil {
			return s.lines.Locate(err)
		}
	}
}

func (s *Source) addAttribute(tokens []token) error {
	if len(tokens) < 2 {
		return input.Errorf("an attribute needs a name and a type")
	}
	if err := s.lines.CheckColumns(len(s.attributes) + 1); err != nil {
		return err
	}
	a := attribute{Field: tabular.Field{Name: tokens[0].text, IsText: true}}
	switch kind := strings.ToLower(tokens[1].text); {
	case tokens[1].is('{') && tokens[len(tokens)-1].is('}'):
		a.values = map[string]bool{}
		for _, value := range tokens[2 : len(tokens)-1] {
			if len(a.values) == 0 {
				a.omitted = value.text
			}
			a.values[value.text] = true
		}
	case kind == "numeric", kind == "real", kind == "integer":
		a.IsText, a.omitted = false, "0"
	case kind == "relational":
		return input.Errorf("the attribute %s is relational, which is not read: "+
			"save a flat table, or series in the .ts format", input.Quote(a.Name))
	case kind != "string" && kind != "date":
		return input.Errorf("the attribute %s has the type %s: give numeric, string, date or {values}, "+
			"and quote a name that has spaces", input.Quote(a.Name), input.Quote(tokens[1].text))
	}
	s.attributes = append(s.attributes, a)
	const tokenCost = 128 // roughly the bytes that one name takes
	return s.lines.Spend(float64(tokenCost * len(tokens)))
}

// Next implements tabular.Source.
func (s *Source) Next() (tabular.Row, error) {
	tokens, err := s.nextTokens()
	if err != nil {
		return tabular.Row{}, err
	}
	s.cells = s.cells[:0]
	for _, a := range s.attributes {
		s.cells = append(s.cells, a.omitted)
	}
	last := len(tokens) - 1
	switch {
	case last > 2 && tokens[last-2].is('{') && tokens[last].is('}'):
		err = input.Errorf("the instance has a weight in braces, which is not read: " +
			"make the weights an attribute, and name it with Weights")
	case tokens[0].is('{'):
		err = s.fillSparse(tokens)
	default:
		err = s.fillDense(tokens)
	}
	return tabular.NewRow(s.lines.Number, s.cells), s.lines.Locate(err)
}

func (s *Source) fillDense(tokens []token) error {
	if len(tokens) != len(s.attributes) {
		return input.Errorf("it has %s for %s: write ? for a missing value, and quote text that has spaces or commas",
			words.Plural(len(tokens), "value"), words.Plural(len(s.attributes), "attribute"))
	}
	for j, value := range tokens {
		if err := s.set(j, value); err != nil {
			return err
		}
	}
	return nil
}

func (s *Source) fillSparse(tokens []token) error {
	if len(tokens)%2 != 0 || !tokens[len(tokens)-1].is('}') {
		return input.Errorf("a sparse instance must be pairs of an index and a value, between braces")
	}
	previous := -1
	for at := 1; at < len(tokens)-1; at += 2 {
		j, err := strconv.Atoi(tokens[at].text)
		if err != nil || j <= previous || j >= len(s.attributes) {
			return input.Errorf("the index %s is out of place: give rising indices from 0 to %d",
				input.Quote(tokens[at].text), len(s.attributes)-1)
		}
		if err := s.set(j, tokens[at+1]); err != nil {
			return err
		}
		previous = j
	}
	return nil
}

func (s *Source) set(j int, value token) error {
	switch a := s.attributes[j]; {
	case value.is('?'):
		s.cells[j] = ""
	case a.values != nil && !a.values[value.text]:
		return input.Errorf("%s is not among the values declared for %s: correct it, or declare it",
			input.Quote(value.text), input.Quote(a.Name))
	default:
		s.cells[j] = value.text
	}
	return nil
}
