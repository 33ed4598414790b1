package inspect

import (
	"cmp"
	"context"
	"strings"

	"github.com/envprobe/envprobe/internal/fact/gpulist"
)

// smiReport is what nvidia-smi said.
type smiReport struct {
	driver, cuda string
	gpus         []gpulist.GPU
	answer       string // This is a failure that is itself an answer, such as "no devices".
	problem      string // This says why it gave no answer.
}

func (in *inspector) smiPath() string {
	return in.Find("nvidia-smi", in.Env["PATH"]+":/usr/lib/wsl/lib")
}

func (in *inspector) askSMI(ctx context.Context) (report smiReport) {
	smi := in.smiPath()
	if smi == "" {
		return report
	}
	var banner string
	parallel(func() {
		output, _ := in.ask(ctx, "", smi)
		banner = output.Stdout
	}, func() {
		output, err := in.ask(ctx, "", smi, "--query-gpu=name,compute_cap,driver_version", "--format=csv,noheader")
		if output.ExitCode == 2 { // An old driver has no compute_cap.
			output, err = in.ask(ctx, "", smi, "--query-gpu=name,driver_version", "--format=csv,noheader")
		}
		report.read(output.Stdout, output.Stderr, err)
	})
	report.driver = cmp.Or(report.driver, capture(`(?:Driver|KMD) Version: (\d[\d.]+)`, banner))
	report.cuda = capture(`CUDA (?:UMD )?Version: (\d[\d.]+)`, banner)
	if strings.Contains(report.problem, "version mismatch") {
		in.note("nvidia-smi fails: the kernel module and the driver's libraries differ in version")
	}
	return report
}

func (r *smiReport) read(stdout, stderr string, err error) {
	switch said := stdout + stderr; {
	case err == nil:
		for line := range strings.Lines(stdout) {
			fields := strings.Split(strings.TrimSpace(line), ", ")
			if len(fields) >= 2 {
				r.gpus = append(r.gpus, gpulist.GPU{Name: fields[0], Capability: capture(`^(\d\d?\.\d)$`, fields[1])})
				r.driver = capture(`^(\d{3,}\.[\d.]+)$`, fields[len(fields)-1])
			}
		}
		if len(r.gpus) == 0 {
			r.problem = "nvidia-smi printed no GPU that could be read"
		}
	case strings.Contains(said, "couldn't communicate with the NVIDIA driver"):
		r.answer = "nvidia-smi is installed, but no nvidia kernel module is loaded"
	case strings.Contains(said, "No devices were found"):
		r.answer = "nvidia-smi finds no device"
	default:
		r.problem = err.Error()
		if known := capture(knownSMIFailures, said); known != "" {
			r.problem += ": " + known
		}
	}
}

// knownSMIFailures matches the complaints of nvidia-smi that are worth repeating.
const knownSMIFailures = `(Driver/library version mismatch|GPU access blocked by the operating system|` +
	`couldn't find libnvidia-ml\.so)`
