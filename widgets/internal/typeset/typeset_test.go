package typeset

import (
	"slices"
	"testing"

	"golang.org/x/image/font/sfnt"
)

func TestFontsCoverTheMathematics(t *testing.T) {
	var buf sfnt.Buffer
	for _, face := range []Face{{Size: 12}, {Size: 12, Bold: true}} {
		for _, r := range "ĭŴαβγδελμνξρσφψΣΦΩ₀₁₂₉₊₋ᵢⱼₚ⁰¹²⁴⁹⁻ᵀ−×·±≈≠≤≥∞√∑∇∂∈⊗⟨⟩‖ℝ→…°“”\u0304" {
			if _, index := face.glyph(&buf, r); index == 0 || len(face.Outline(string(r))) == 0 {
				t.Errorf("%+v has no glyph for %q", face, r)
			}
		}
	}
}

func TestWrapAndShorten(t *testing.T) {
	face := Face{Size: 1000}
	if got := face.Width("Hi\ni"); got < 943 || got > 945 { // Helvetica's H is 722 wide and its i 222
		t.Errorf("Width = %g, want 944", got)
	}
	if got := face.Wrap("Hi  Hi Hi", 2200); !slices.Equal(got, []string{"Hi Hi", "Hi"}) {
		t.Errorf("Wrap = %q", got)
	}
	if got := face.Shorten("HHHH", 2500); got != "HH…" {
		t.Errorf("Shorten = %q", got)
	}
}
