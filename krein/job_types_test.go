package krein

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// A recipe or a step that jobCodec lacks would be refused as the user's own.
func TestEveryRecipeAndStepIsListedForJobs(t *testing.T) {
	listed := string(Must(os.ReadFile("job_types.go")))
	fits := regexp.MustCompile(`(?m)^func \((?:\w+ )?(\w+)(?:\[M\])?\) Fit(?:Step)?\((?:\w+ )?context\.Context`)
	found := 0
	for _, path := range Must(filepath.Glob("*.go")) {
		if strings.HasSuffix(path, "_test.go") || path == "job_types.go" {
			continue
		}
		for _, match := range fits.FindAllStringSubmatch(string(Must(os.ReadFile(path))), -1) {
			found++
			if !regexp.MustCompile(`\b` + match[1] + `[{[(]`).MatchString(listed) {
				t.Errorf("%s: add %s to jobCodec", path, match[1])
			}
		}
	}
	if found < 20 {
		t.Errorf("found only %d recipes and steps", found)
	}
}
