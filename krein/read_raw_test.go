package krein

import (
	"slices"
	"strings"
	"testing"
)

func TestRawKeepsTextGapsIDsAndGroups(t *testing.T) {
	file := fileWith(t, "Visits\n\nid;who;x;zip;colour;y\n007;p;1,5;010;red;a\nNA;q;-;;;b\n8;q;2;20;tan;\n").
		Label("y").ID("ID").Groups("who").Raw()
	_ = wantRefusal(t, file, "DropUnlabelled()")
	d := wantRead(t, file.DropUnlabelled().TextColumns("zip"), "x,zip,colour | 1.5 10 NaN; NaN NaN NaN | a,b")
	got := slices.Concat(d.IDs(), d.Groups(), d.TextColumns(), Must(d.Texts("zip")), Must(d.Texts("colour")))
	if want := []string{"007", "NA", "p", "q", "zip", "colour", "010", "", "red", ""}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	if text := d.String(); !strings.Contains(text, "missing: x (1), zip (1), colour (1)") {
		t.Errorf("it prints as %s", text)
	}
	wantRead(t, file.DropMissing(), "x,zip,colour | 1.5 10 NaN | a")
	other := wantRead(t, fileWith(t, "colour,more,zip,x,y\nblue,0,B2,4,b\n").Label("y").Like(d),
		"x,zip,colour | 4 NaN NaN | b")
	joined := d.WithIDs(nil).WithGroups(nil).Append(other)
	if got := Must(joined.Texts("colour")); !slices.Equal(got, []string{"red", "", "blue"}) {
		t.Errorf("the joined colours are %q", got)
	}
	for remedy, reader := range map[string]Reader{
		"krein.OneHot()": file.OneHot(), "krein.Impute()": file.FillMean(), "add Raw()": Read("x").TextColumns("a"),
	} {
		if _, err := reader.Load(); err == nil || !strings.Contains(err.Error(), remedy) {
			t.Errorf("got %v, want %s", err, remedy)
		}
	}
}

func TestRawColumnsAreJudgedByTheWholeFile(t *testing.T) {
	text := "a;b\n" + strings.Repeat("1;2\n", 1100) + strings.Repeat("word;2,5\n", 1200)
	d := Must(fileWith(t, text).Raw().Load())
	if !slices.Equal(d.TextColumns(), []string{"a"}) || Must(d.Numbers("b"))[2000] != 2.5 {
		t.Errorf("read %v", d)
	}
	_ = wantRefusal(t, fileWith(t, "name,a,b\np,1,2\nq,3,4\nTotal,4,6\n").Raw(), "sums up")

	amounts := fileWith(t, "a,b\n12%,1\n7.5%,2\n").Raw()
	_, err := OneHot().FitStep(t.Context(), Must(amounts.Load()))
	if err == nil || !strings.Contains(err.Error(), `TextColumns("a")`) {
		t.Errorf("encoding percentages gave %v", err)
	}
	Must(OneHot().FitStep(t.Context(), Must(amounts.TextColumns("a").Load())))

	spellings := fileWith(t, "a,b\nYes,1\nyes,2\nyes,3\n").Raw()
	if _, err := OneHot().FitStep(t.Context(), Must(spellings.Load())); err == nil {
		t.Error("Yes and yes were encoded as two values")
	}
	if got := Must(Must(spellings.MergeSpellings(true).Load()).Texts("a")); got[0] != "yes" {
		t.Errorf("merged as %q", got)
	}
}

func TestARFF(t *testing.T) {
	const header = "% weather\n@RELATION 'the weather'\n\n@attribute 'wind speed' REAL % m/s\n" +
		"@attribute\tsky{ clear, 'it\\'s wet',NA}\n@attribute class {0,1}\n@DATA\n"
	const want = "wind speed,sky=NA,sky=clear,sky=it's wet | 1.5 0 0 1; -1 0 0 0; 0 0 1 0; 2 1 0 0 | 1,0,0,1"
	file := fileWith(t, header+"1.5, \"it's wet\",1\r\n?,?,0\n% remark\n{}\n{0 2, 1 NA, 2 1}").Label("class")
	if d := wantRead(t, file.OneHot().FillMissing(-1), want); !d.HasTextLabels() {
		t.Error("nominal labels were read as numbers")
	}
}
