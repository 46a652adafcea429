package widgets

import (
	"cmp"
	"context"
	"slices"

	"github.com/kreinlab/kreinlab/widgets/internal/scene"
)

// Layout is several figures shown as one.
type Layout struct {
	firstError
	figures        []Figure
	title, caption string
	columns        int
}

// Row puts the panels of the figures side by side, and goes on to further rows
// after three or four. They share a legend if their series agree. It is an
// error if there are no figures.
func Row(figures ...Figure) Layout { return Layout{figures: slices.Clone(figures)} }

// Add appends more figures.
func (l Layout) Add(figures ...Figure) Layout {
	l.figures = extend(l.figures, figures...)
	return l
}

// Columns sets how many panels make a row. It is an error unless n ≥ 1.
func (l Layout) Columns(n int) Layout {
	l.require(n >= 1, "Columns(%d): must be at least 1", n)
	l.columns = n
	return l
}

// Title sets the heading over all the panels.
func (l Layout) Title(title string) Layout {
	l.title = title
	return l
}

// Caption sets a note under all the panels, ahead of their own.
func (l Layout) Caption(text string) Layout {
	l.caption = text
	return l
}

// Show draws the figures. See [Figure].
func (l Layout) Show() error { return still(l).show() }

// Save writes the figures as one .html, .svg, .png or .pdf file.
func (l Layout) Save(path string) error { return still(l).save(path) }

func (l Layout) describe(ctx context.Context) (scene.Figure, error) {
	if !l.require(len(l.figures) > 0, "Row: there are no figures") {
		return scene.Figure{}, l.err
	}
	all := scene.Figure{Title: l.title, Columns: l.columns}
	var described []scene.Figure
	for _, figure := range l.figures {
		f, err := describe(ctx, figure)
		if err != nil {
			return scene.Figure{}, err
		}
		for _, p := range f.Panels {
			if f.Title != "" && p.Title != "" {
				p.Title = f.Title + ": " + p.Title
			} else {
				p.Title += f.Title
			}
			all.Panels = append(all.Panels, p)
		}
		described = append(described, f)
	}
	all.Caption = l.joinCaptions(described)
	return all, nil
}

// joinCaptions writes each caption once. One that only a single panel has starts with that panel's title.
func (l Layout) joinCaptions(figures []scene.Figure) string {
	captions, uses := []string{l.caption}, map[string]int{}
	for _, f := range figures {
		uses[f.Caption]++
	}
	for _, f := range figures {
		if slices.Contains(captions, f.Caption) {
			continue
		}
		title := f.Title
		if len(f.Panels) == 1 {
			title = cmp.Or(title, f.Panels[0].Title)
		}
		if f.Caption != "" && title != "" && uses[f.Caption] == 1 && len(figures) > 1 {
			f.Caption = title + ": " + f.Caption
		}
		captions = append(captions, f.Caption)
	}
	return sentences(captions...)
}
