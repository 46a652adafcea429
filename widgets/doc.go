// Package widgets draws Kreinlab's data and models, in GoNB notebooks and from
// plain Go programs.
//
// A [Figure] is an immutable description. Its options chain, and a verb ends
// the chain: Show puts it in the notebook, and Save writes it as HTML, SVG, PNG
// or PDF. A bad argument is kept, and returned by the verb.
//
// In a notebook a figure is an interactive chart, with tooltips, zoom and a
// legend that switches series off. It needs no internet and no running kernel.
// Where scripts may not run, as in an untrusted notebook, the same description
// shows as a static picture. Titles and names are always plain text.
package widgets
