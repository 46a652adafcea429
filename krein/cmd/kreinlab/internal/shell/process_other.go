//go:build !unix

package shell

import (
	"context"
	"errors"
	"os"
	"os/exec"
)

func terminate(p *os.Process) error { return p.Kill() }

// Shield does nothing where GoNB does not run.
func Shield(*exec.Cmd) {}

// Lock is not supported where GoNB does not run.
func Lock(context.Context, string, func()) (unlock func(), err error) {
	return nil, errors.ErrUnsupported
}
