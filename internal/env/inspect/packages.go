package inspect

import (
	"path"
	"strings"
)

// readPackages returns the installed packages of dpkg or apk, with their versions.
func (in *inspector) readPackages() map[string]string {
	versions := map[string]string{}
	databases := in.Text("/var/lib/dpkg/status") + "\n\n" + in.Text("/lib/apk/db/installed")
	for record := range strings.SplitSeq(databases, "\n\n") {
		fields := map[string]string{}
		for line := range strings.Lines(record) {
			name, value, _ := strings.Cut(line, ":")
			fields[name] = strings.TrimSpace(value)
		}
		if strings.HasSuffix(fields["Status"], " installed") {
			versions[fields["Package"]] = fields["Version"]
		} else if fields["P"] != "" {
			versions[fields["P"]] = fields["V"]
		}
	}
	return versions
}

// upstream reduces a package's version (1:14.0.6-12) to the program's.
func upstream(packaged string) string { return capture(`^(?:\d+:)?(\d+(?:\.\d+)*)`, packaged) }

func (in *inspector) condaPackage(prefix, name string) string {
	for _, file := range in.List(path.Join(prefix, "conda-meta")) {
		if rest, ok := strings.CutPrefix(file, name+"-"); ok && strings.Count(rest, "-") == 1 {
			return upstream(rest)
		}
	}
	return ""
}
