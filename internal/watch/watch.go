// Package watch owns noticing that a file was saved.
package watch

import (
	"context"
	"fmt"
	"path/filepath"
	"time"

	"github.com/fsnotify/fsnotify"
)

// quiet is how long a file must rest, since one save can be several writes.
const quiet = 80 * time.Millisecond

// File calls saved, on a goroutine of its own, after each save of a file, until
// ctx ends. It watches the folder, because editors save by renaming.
func File(ctx context.Context, path string, saved func()) error {
	target, err := filepath.EvalSymlinks(path)
	if err != nil {
		return fmt.Errorf("cannot watch %s: %w", path, err)
	}
	watcher, err := fsnotify.NewWatcher()
	if err != nil {
		return fmt.Errorf("cannot watch %s: %w", path, err)
	}
	if err := watcher.Add(filepath.Dir(target)); err != nil {
		watcher.Close()
		return fmt.Errorf("cannot watch %s: %w", path, err)
	}
	go func() {
		defer watcher.Close()
		var rested <-chan time.Time
		for {
			select {
			case e := <-watcher.Events:
				if filepath.Base(e.Name) == filepath.Base(target) && e.Has(fsnotify.Write|fsnotify.Create) {
					rested = time.After(quiet)
				}
			case <-watcher.Errors: // events were lost, and the save may be among them
				rested = time.After(quiet)
			case <-rested:
				saved()
			case <-ctx.Done():
				return
			}
		}
	}()
	return nil
}
