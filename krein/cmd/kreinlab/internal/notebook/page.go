package notebook

import (
	"bytes"
	_ "embed"
	"errors"
	"regexp"
	"slices"
)

//go:embed mathjax.js
var mathJaxSettings []byte

var (
	formula = regexp.MustCompile(`\$|\\\(|\\\[|\\begin\{`)
	// markup matches what would end or derail a script element. A library has it only in strings and patterns.
	markup = regexp.MustCompile(`(?i)<(/script|!--)`)
)

// Inline returns the notebook's page with ECharts in its head, and MathJax too if the notebook has formulas.
func (n Notebook) Inline(page, echarts, mathJax []byte) ([]byte, error) {
	end := bytes.Index(page, []byte("</head>"))
	if end < 0 {
		return nil, errors.New("the exported page has no head")
	}
	scripts := script(echarts)
	if n.hasFormulas() {
		scripts = slices.Concat(scripts, script(mathJaxSettings), script(mathJax))
	}
	return slices.Concat(page[:end], scripts, page[end:]), nil
}

// script wraps a library so that it defines its global name even on a page with a module loader such as require.js.
func script(library []byte) []byte {
	return slices.Concat(
		[]byte("<script>(function (define, exports, module) {\n"),
		markup.ReplaceAll(library, []byte(`\x3C$1`)),
		[]byte("\n}).call(window);</script>\n"))
}

func (n Notebook) hasFormulas() bool {
	for _, cell := range objects(n.root["cells"]) {
		if cell["cell_type"] == "markdown" && formula.MatchString(text(cell["source"])) {
			return true
		}
		for _, output := range objects(cell["outputs"]) {
			data, _ := output["data"].(object)
			if formula.MatchString(text(data["text/markdown"]) + text(data["text/latex"])) {
				return true
			}
		}
	}
	return false
}
