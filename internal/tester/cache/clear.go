package cache

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Clear removes the toolchains, downloads and logs that envprobe made. The folder may be one that the user also keeps
// files in, so whatever cannot be shown to be ours stays. It waits for the runs that use the cache.
func (c Cache) Clear(ctx context.Context, onWait func()) error {
	if !exists(c.Dir) {
		return nil
	}
	for _, name := range []string{useLock, installLock} {
		unlock, err := c.lock(ctx, name, exclusive, onWait)
		if err != nil {
			return err
		}
		defer unlock()
	}
	// The toolchains' records tell which of the unmarked downloads are ours, so those go first.
	return errors.Join(
		c.clearUnmarkedDownloads(),
		os.RemoveAll(filepath.Join(c.Dir, downloads)),
		c.clearToolchains(),
		c.clearUnmarkedStaging(),
		sweep(filepath.Join(c.Dir, "logs"), isRunDir, clearRunDir),
	)
}

// sweep removes a folder's entries that are ours, and then the folder if they were all that it held.
func sweep(dir string, isOurs func(path string) bool, remove func(path string) error) error {
	entries, _ := os.ReadDir(dir) // No folder means nothing to remove.
	var failures []error
	removed := 0
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		if entry.Type()&os.ModeSymlink == 0 && isOurs(path) {
			failures = append(failures, remove(path))
			removed++
		}
	}
	if removed > 0 {
		removeIfEmpty(dir)
	}
	return errors.Join(failures...)
}

func removeIfEmpty(dir string) {
	if info, err := os.Lstat(dir); err == nil && info.IsDir() {
		_ = os.Remove(dir) // It fails if the folder holds anything.
	}
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// head returns the start of a regular file, or "".
func head(path string) string {
	if info, err := os.Lstat(path); err != nil || !info.Mode().IsRegular() {
		return ""
	}
	file, err := os.Open(path)
	if err != nil {
		return ""
	}
	defer file.Close()
	text, _ := io.ReadAll(io.LimitReader(file, 16<<10))
	return string(text)
}

func (c Cache) clearToolchains() error {
	isOurs := func(path string) bool { return path == c.staging() || isOurToolchain(path) }
	return sweep(filepath.Join(c.Dir, "toolchains"), isOurs, c.removeToolchain)
}

// removeToolchain goes by way of staging, so that a removal which is cut short leaves no half of a toolchain.
func (c Cache) removeToolchain(dir string) error {
	if err := os.RemoveAll(c.staging()); err != nil || dir == c.staging() {
		return err
	}
	if err := os.Rename(dir, c.staging()); err != nil {
		return err
	}
	return os.RemoveAll(c.staging())
}

// isOurToolchain knows a toolchain by its marker, or else by our command in the history that micromamba wrote.
// A user's copy under another name is not ours.
func isOurToolchain(dir string) bool {
	return head(filepath.Join(dir, marker)) == filepath.Base(dir) || unmarkedName(dir) == filepath.Base(dir)
}

// unmarkedName returns the name under which a release that wrote no marker installed a toolchain, or "".
func unmarkedName(dir string) string {
	command := regexp.MustCompile(`create --yes --prefix .*/staging ` +
		`--relocate-prefix .*/toolchains/([^/ ]+) --override-channels`)
	if match := command.FindStringSubmatch(head(filepath.Join(dir, "conda-meta", "history"))); match != nil {
		return match[1]
	}
	return ""
}

// clearUnmarkedStaging removes what such a release left when it was killed: one toolchain in an install,
// all in a clear.
func (c Cache) clearUnmarkedStaging() error {
	staging := filepath.Join(c.Dir, "staging")
	if unmarkedName(staging) != "" {
		return os.RemoveAll(staging)
	}
	return sweep(staging, isOurToolchain, os.RemoveAll)
}

// clearUnmarkedDownloads removes the packages that such a release fetched for the toolchains which are still there.
func (c Cache) clearUnmarkedDownloads() error {
	var fetched []string
	for _, t := range c.List() {
		if unmarkedName(t.Dir) == "" {
			continue
		}
		records, _ := os.ReadDir(filepath.Join(t.Dir, "conda-meta")) // List has just read it.
		for _, record := range records {
			if name, ok := strings.CutSuffix(record.Name(), ".json"); ok {
				fetched = append(fetched, name, name+".conda", name+".tar.bz2")
			}
		}
	}
	packages := filepath.Join(c.Dir, "downloads", "pkgs")
	if len(fetched) == 0 || !exists(packages) {
		return nil
	}
	indexName := regexp.MustCompile(`^[0-9a-f]{8}\.(json|solv|state\.json)$`)
	isChannelIndex := func(path string) bool { return indexName.MatchString(filepath.Base(path)) }
	err := errors.Join(sweep(filepath.Join(packages, "cache"), isChannelIndex, os.Remove),
		removePackages(packages, fetched))
	if !exists(packages) {
		removeIfEmpty(filepath.Dir(packages))
	}
	return err
}

// removePackages looks below dir too, because newer micromambas keep a package under the parts of its URL.
func removePackages(dir string, names []string) error {
	entries, _ := os.ReadDir(dir) // What cannot be listed stays.
	var failures []error
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		if slices.Contains(names, entry.Name()) {
			failures = append(failures, os.RemoveAll(path))
		} else if entry.IsDir() && !exists(filepath.Join(path, "info")) { // That folder marks another package.
			failures = append(failures, removePackages(path, names))
		}
	}
	left, _ := os.ReadDir(dir)
	if len(left) < len(entries) {
		// micromamba's list of what it fetched goes with the last package that it describes.
		if len(left) == 1 && left[0].Name() == "urls.txt" {
			failures = append(failures, os.Remove(filepath.Join(dir, "urls.txt")))
		}
		removeIfEmpty(dir)
	}
	return errors.Join(failures...)
}

// isRunDir knows a run's folder by its marker, or else by our form of name and a build's log in it.
func isRunDir(dir string) bool {
	if head(filepath.Join(dir, marker)) == filepath.Base(dir) {
		return true
	}
	builds, _ := os.ReadDir(dir) // A file is no run's folder.
	return regexp.MustCompile(`^\d{8}-\d{6}-\d+$`).MatchString(filepath.Base(dir)) &&
		slices.ContainsFunc(builds, func(build os.DirEntry) bool { return holdsOurLog(filepath.Join(dir, build.Name())) })
}

func isNumbered(dir string) bool {
	_, err := strconv.Atoi(filepath.Base(dir))
	return err == nil
}

func holdsOurLog(dir string) bool {
	return isNumbered(dir) && strings.HasPrefix(head(filepath.Join(dir, "build.log")), "$ ")
}

// clearRunDir removes what the tester writes for each build, and leaves what a user saved beside that.
func clearRunDir(dir string) error {
	written := []string{"build.log", "canary", "canary.cu", "canary.cpp", "scratch", "bin", "host", "cuda"}
	isWritten := func(path string) bool { return slices.Contains(written, filepath.Base(path)) }
	err := sweep(dir, isNumbered, func(build string) error {
		err := sweep(build, isWritten, os.RemoveAll)
		removeIfEmpty(build)
		return err
	})
	if err == nil {
		err = os.RemoveAll(filepath.Join(dir, marker))
	}
	removeIfEmpty(dir)
	return err
}
