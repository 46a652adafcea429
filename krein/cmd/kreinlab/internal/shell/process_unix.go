//go:build unix

package shell

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"time"
)

func terminate(p *os.Process) error { return p.Signal(syscall.SIGTERM) }

// Shield keeps the terminal's Ctrl-C from a Command, which then hears only our request to stop. Jupyter, told twice,
// may exit before its kernels have.
func Shield(cmd *exec.Cmd) { cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true} }

// Lock takes the lock at path, calling waiting once if another process has it. The lock is held until the returned
// function is called or the process ends, so a crash leaves nothing to clear away.
func Lock(ctx context.Context, path string, waiting func()) (unlock func(), err error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return nil, err
	}
	f, err := os.OpenFile(path, os.O_CREATE|os.O_RDWR, 0o644)
	if err != nil {
		return nil, err
	}
	unlock = func() { _ = f.Close() }
	for first := true; ctx.Err() == nil; first = false {
		err := syscall.Flock(int(f.Fd()), syscall.LOCK_EX|syscall.LOCK_NB)
		if err == nil {
			return unlock, nil
		}
		if !errors.Is(err, syscall.EWOULDBLOCK) {
			unlock()
			return nil, &os.PathError{Op: "lock", Path: path, Err: err}
		}
		if first {
			waiting()
		}
		time.Sleep(100 * time.Millisecond)
	}
	unlock()
	return nil, ctx.Err()
}
