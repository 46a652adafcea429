// Package notebook sends outputs to the GoNB kernel that runs this program.
package notebook

import (
	"crypto/rand"

	"github.com/janpfeifer/gonb/gonbui"
	"github.com/janpfeifer/gonb/gonbui/protocol"
)

// Active reports whether this program is a notebook cell.
func Active() bool { return gonbui.IsNotebook }

// Output is one output of the cell, which can be rewritten. It appears when it is first set.
type Output struct{ ID string }

// NewOutput returns an output with an ID of its own.
func NewOutput() Output { return Output{ID: "kreinlab-" + rand.Text()} }

// Set shows the HTML, or the text where HTML cannot be shown. It returns once
// the kernel has it, so nothing is lost if the cell then ends. The zero Output
// adds a new output each time.
func (o Output) Set(html, text string) {
	data := map[protocol.MIMEType]any{protocol.MIMETextHTML: html}
	if text != "" {
		data[protocol.MIMETextPlain] = text
	}
	gonbui.SendData(&protocol.DisplayData{Data: data, DisplayID: o.ID})
	gonbui.Sync()
}

// Clear empties the output.
func (o Output) Clear() { o.Set("", "") }

// Run runs a script in the browser, if there is one, from an unseen output after
// this one. JupyterLab may skip a script that is soon replaced, so each must stand
// alone, and the last stays until the empty script removes it.
func (o Output) Run(script string) {
	if script != "" {
		script = "<script>" + script + "</script>"
	}
	Output{ID: o.ID + "-script"}.Set(script, "")
}
