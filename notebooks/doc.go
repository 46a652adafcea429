// Package notebooks holds the tutorials, and the tests that use Kreinlab from outside: they execute every tutorial in
// the real kernel, and drive JupyterLab in Chromium. It has no code to import.
//
// To refresh the outputs that are committed with the tutorials:
//
//	go test ./notebooks -timeout 40m -run TestTutorialsRun -update
package notebooks
