package buildlog

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/envprobe/envprobe/internal/base/textfile"
	"github.com/envprobe/envprobe/internal/base/unpack"
)

// Source is a log, or an archive of logs.
type Source struct {
	Name   string
	Part   string // This names the wanted job, file or folder of an archive. Empty means all.
	Stream *unpack.Stream
}

// job is the files that one environment wrote. A log that is no archive is one job with no name and no members.
type job struct {
	name    string
	members []unpack.Member
}

// jobs splits the source, and keeps what its Part names.
func (s Source) jobs() ([]job, error) {
	members, isArchive, err := s.Stream.Members()
	switch {
	case errors.Is(err, io.ErrUnexpectedEOF):
		return nil, fmt.Errorf("%s: the archive is truncated", s.Name)
	case err != nil:
		return nil, textfile.Named(s.Name, err)
	case !isArchive && s.Part != "":
		return nil, fmt.Errorf("%s: not an archive, so it holds no %s", s.Name, s.Part)
	case !isArchive:
		return []job{{}}, nil
	}
	slices.SortStableFunc(members, inRunOrder)
	all := groupJobs(members)
	if s.Part == "" {
		return all, nil
	}
	part := path.Clean(s.Part)
	if i := slices.IndexFunc(all, func(j job) bool { return j.name == part }); i >= 0 {
		return all[i : i+1], nil
	}
	named := slices.DeleteFunc(slices.Clone(members), func(m unpack.Member) bool {
		return part != "." && m.Name != part && !strings.HasPrefix(m.Name, part+"/")
	})
	if len(named) == 0 {
		return nil, fmt.Errorf(
			"%s: it holds no %s; its jobs are %s",
			s.Name,
			s.Part,
			listJobs(all, func(j job) string { return j.name }),
		)
	}
	return []job{{part, named}}, nil
}

func listJobs[T any](jobs []T, describe func(T) string) string {
	const most = 20
	var names []string
	for _, j := range jobs[:min(len(jobs), most)] {
		names = append(names, describe(j))
	}
	if len(jobs) > most {
		names = append(names, fmt.Sprintf("and %d more", len(jobs)-most))
	}
	return cmp.Or(strings.Join(names, "; "), "none")
}

// numbered splits the name that GitHub gives the log of a job or a step, N_title.txt.
func numbered(file string) (number int, title string, ok bool) {
	stem, isText := strings.CutSuffix(path.Base(file), ".txt")
	digits, title, isSplit := strings.Cut(stem, "_")
	number, err := strconv.Atoi(digits)
	return number, title, isText && isSplit && err == nil
}

// inRunOrder puts a folder's own files before those below it, and step 2 before step 10.
func inRunOrder(a, b unpack.Member) int {
	first, _, _ := numbered(a.Name)
	second, _, _ := numbered(b.Name)
	return cmp.Or(
		cmp.Compare(strings.Count(a.Name, "/"), strings.Count(b.Name, "/")), cmp.Compare(path.Dir(a.Name), path.Dir(b.Name)),
		cmp.Compare(first, second), cmp.Compare(a.Name, b.Name),
	)
}

// groupJobs takes each file for a job, except in GitHub's layout. There N_title.txt is a job's
// whole log, and the folder "title" beside it has the same again, with one file for each step.
func groupJobs(members []unpack.Member) (jobs []job) {
	wholeLogs := map[string][]string{} // Its keys are the folders that would hold their steps.
	stepFolders := map[string]bool{}
	for _, m := range members {
		if _, title, ok := numbered(m.Name); ok {
			folder := path.Join(path.Dir(m.Name), title)
			wholeLogs[folder] = append(wholeLogs[folder], m.Name)
		}
	}
	for folder, files := range filesByFolder(members) {
		stepFolders[folder] = holdsSteps(folder, files, len(wholeLogs[folder]) > 0)
	}
	places := map[string]int{}
	for _, m := range members {
		name := m.Name
		if folder := path.Dir(m.Name); stepFolders[folder] {
			name = folder
		} else if _, title, ok := numbered(m.Name); ok {
			// Two jobs can have one title, and then its folder is not known to be either's.
			if steps := path.Join(folder, title); stepFolders[steps] && len(wholeLogs[steps]) == 1 {
				name = steps
			}
		}
		if _, seen := places[name]; !seen {
			places[name] = len(jobs)
			jobs = append(jobs, job{name: name})
		}
		jobs[places[name]].members = append(jobs[places[name]].members, m)
	}
	return jobs
}

func filesByFolder(members []unpack.Member) map[string][]string {
	files := map[string][]string{}
	for _, m := range members {
		files[path.Dir(m.Name)] = append(files[path.Dir(m.Name)], path.Base(m.Name))
	}
	// A folder is listed as "name/" in the one above it.
	for _, m := range members {
		if folder := path.Dir(m.Name); folder != "." {
			files[path.Dir(folder)] = append(files[path.Dir(folder)], path.Base(folder)+"/")
		}
	}
	return files
}

// holdsSteps tells a job's folder from one that holds a whole run, whose files are also numbered.
func holdsSteps(folder string, files []string, hasWholeLog bool) bool {
	if hasWholeLog || slices.Contains(files, "1_Set up job.txt") {
		return true
	}
	// Steps count from 1 and have no folders. Jobs count from 0, or have.
	isNoStep := func(file string) bool {
		number, _, ok := numbered(file)
		return file != "system.txt" && (!ok || number < 1)
	}
	return folder != "." && !slices.ContainsFunc(files, isNoStep)
}

// read streams a job's files through a finder that fills r.
func (s Source) read(j job, r *reader, f *finder) error {
	if j.members == nil {
		return f.scan(s.Name, "", decoded(s.Stream))
	}
	for _, m := range j.members {
		// What is no log, such as a program or another archive, may lie among the logs.
		if err := s.readMember(m, f); err != nil && !errors.Is(err, errBinary) && !errors.Is(err, unpack.ErrZipNotAFile) {
			return err
		}
		r.endFile()
	}
	return nil
}

func (s Source) readMember(m unpack.Member, f *finder) error {
	name := s.Name + ":" + m.Name
	file, err := m.Open()
	if err != nil {
		return textfile.Named(name, err)
	}
	defer file.Close()
	stream, err := unpack.Reader(file)
	if err != nil {
		return textfile.Named(name, err)
	}
	defer stream.Close()
	if stream.IsTar() {
		return errBinary
	}
	return f.scan(name, m.Name, decoded(stream))
}
