// Package notebook tidies executed notebooks, finds the cell that failed, and completes their HTML exports.
package notebook

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strings"
)

// object is a JSON object. Notebooks are kept in this form so that fields unknown to us survive.
type object = map[string]any

// Notebook is the contents of an .ipynb file.
type Notebook struct{ root object }

// Parse reads a notebook of format 4.
func Parse(content []byte) (Notebook, error) {
	var n Notebook
	decoder := json.NewDecoder(bytes.NewReader(content))
	decoder.UseNumber()
	if err := decoder.Decode(&n.root); err != nil {
		return Notebook{}, fmt.Errorf("not a Jupyter notebook: %w", err)
	}
	if _, ok := n.root["cells"].([]any); !ok || n.root["nbformat"] != json.Number("4") {
		return Notebook{}, errors.New("not a Jupyter notebook of format 4")
	}
	return n, nil
}

// Bytes returns the notebook laid out as Jupyter does, so that saving it there changes nothing.
func (n Notebook) Bytes() ([]byte, error) {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", " ")
	err := encoder.Encode(n.root)
	return out.Bytes(), err
}

var colourCodes = regexp.MustCompile("\x1b\\[[0-9;]*m")

// Failure returns an error that shows the first failed cell with what it printed, or nil if none failed.
func (n Notebook) Failure() error {
	for _, cell := range objects(n.root["cells"]) {
		var printed strings.Builder
		for _, output := range objects(cell["outputs"]) {
			printed.WriteString(text(output["text"]))
			if output["output_type"] != "error" {
				continue
			}
			if traceback := strings.Join(pieces(output["traceback"]), "\n"); strings.TrimSpace(traceback) != "" {
				printed.WriteString(traceback)
			} else {
				printed.WriteString(text(output["evalue"]))
			}
			return fmt.Errorf("cell [%v] failed:\n\n    %s\n\n%s", cell["execution_count"],
				strings.ReplaceAll(text(cell["source"]), "\n", "\n    "),
				strings.TrimSpace(colourCodes.ReplaceAllString(printed.String(), "")))
		}
	}
	return nil
}

// objects returns the objects in a JSON array.
func objects(array any) (all []object) {
	items, _ := array.([]any)
	for _, item := range items {
		if o, ok := item.(object); ok {
			all = append(all, o)
		}
	}
	return all
}

// pieces returns the strings of a value that is a string or an array of them, as any text in a notebook may be.
func pieces(value any) (all []string) {
	items, ok := value.([]any)
	if !ok {
		items = []any{value}
	}
	for _, item := range items {
		if s, ok := item.(string); ok {
			all = append(all, s)
		}
	}
	return all
}

func text(value any) string { return strings.Join(pieces(value), "") }

// lines splits text as Jupyter stores it.
func lines(s string) []any {
	all := []any{}
	for line := range strings.Lines(s) {
		all = append(all, line)
	}
	return all
}
