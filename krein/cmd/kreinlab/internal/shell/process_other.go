//go:build !unix

package shell

import (
	"context"
	"errors"
	"os"
)

func terminate(p *os.Process) error { return p.Kill() }

// Lock is not supported where GoNB does not run.
func Lock(context.Context, string, func()) (unlock func(), err error) {
	return nil, errors.ErrUnsupported
}
