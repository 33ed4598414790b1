package cache

import (
	"context"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
)

// The lock files. Whoever needs both takes useLock first.
const (
	useLock     = ".envprobe-use.lock"     // Runs share it, and Clear takes it alone.
	installLock = ".envprobe-install.lock" // One run at a time changes the toolchains.
)

type lockMode int

const (
	exclusive lockMode = iota
	shared
)

// Hold keeps Clear waiting until release is called. A cache that is read-only or has no locks is used without one.
func (c Cache) Hold(ctx context.Context, onWait func()) (release func()) {
	release, err := c.lock(ctx, useLock, shared, onWait)
	if err != nil {
		return func() {}
	}
	return release
}

// lock waits for one of the lock files. The system frees it if this process is killed.
func (c Cache) lock(ctx context.Context, name string, mode lockMode, onWait func()) (unlock func(), err error) {
	if err := os.MkdirAll(c.Dir, 0o777); err != nil {
		return nil, err
	}
	file := flock.New(filepath.Join(c.Dir, name), flock.SetPermissions(0o666))
	try, wait := file.TryLock, file.TryLockContext
	if mode == shared {
		try, wait = file.TryRLock, file.TryRLockContext
	}
	locked, err := try()
	if err == nil && !locked {
		onWait()
		_, err = wait(ctx, 200*time.Millisecond)
	}
	return func() { _ = file.Unlock() }, err
}
