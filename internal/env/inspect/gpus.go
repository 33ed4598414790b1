package inspect

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/envprobe/envprobe/internal/fact/gpulist"
	"github.com/envprobe/envprobe/probe/snapshot"
)

// gpu reports the first GPU, with the others and which of them a program gets.
func (in *inspector) gpu(ctx context.Context, smi smiReport, module snapshot.Fact) snapshot.Fact {
	gpus, from := smi.gpus, "nvidia-smi"
	if len(gpus) == 0 {
		from = "/proc/driver/nvidia/gpus"
		for _, file := range in.Glob(from, "*/information") {
			if name := capture(`Model:\s*(.*\S)`, in.Text(file)); name != "" && name != "Unknown" {
				gpus = append(gpus, gpulist.GPU{Name: name})
			}
		}
	}
	if len(gpus) == 0 {
		mayHaveOne := module.State != snapshot.Absent || in.platform().Value != ""
		if smi.problem != "" || smi.answer == "" && mayHaveOne {
			return snapshot.Unseen(cmp.Or(smi.problem, "there is no nvidia-smi to ask"))
		}
		return snapshot.Missing(cmp.Or(smi.answer, "no driver is loaded"))
	}
	visible := in.visibleGPUs(ctx, gpus)
	if len(visible) == 0 {
		in.note("CUDA_VISIBLE_DEVICES hides every GPU, so none is judged")
	}
	answer := snapshot.Found(gpus[0].Name, from)
	answer.Details = gpulist.Describe(gpus, visible)
	return answer
}

// visibleGPUs applies CUDA_VISIBLE_DEVICES. Where it cannot tell which GPUs that names, it returns all.
func (in *inspector) visibleGPUs(ctx context.Context, gpus []gpulist.GPU) (visible []gpulist.GPU) {
	setting, isSet := in.Env["CUDA_VISIBLE_DEVICES"]
	if !isSet {
		return gpus
	}
	areAlike := !slices.ContainsFunc(gpus, func(gpu gpulist.GPU) bool { return gpu != gpus[0] })
	for entry := range strings.SplitSeq(setting, ",") {
		entry = strings.TrimSpace(entry)
		index, err := strconv.Atoi(entry)
		switch {
		case strings.HasPrefix(entry, "GPU-") || strings.HasPrefix(entry, "MIG-"):
			index = in.indexOfUUID(ctx, entry)
			if index < 0 || index >= len(gpus) {
				return gpus
			}
		case err != nil || index < 0 || index >= len(gpus):
			return visible // CUDA stops at the first entry that names no GPU.
		case !areAlike && in.Env["CUDA_DEVICE_ORDER"] != "PCI_BUS_ID":
			in.note("CUDA numbers the fastest GPU first, unlike nvidia-smi, so every GPU is judged; " +
				"CUDA_DEVICE_ORDER=PCI_BUS_ID makes the numbers in CUDA_VISIBLE_DEVICES nvidia-smi's")
			return gpus
		}
		visible = append(visible, gpus[index])
	}
	return visible
}

// indexOfUUID finds the GPU that has the UUID, or holds the MIG instance that has it. It returns -1 if none does.
func (in *inspector) indexOfUUID(ctx context.Context, prefix string) int {
	if in.smiPath() == "" {
		return -1
	}
	listing, _ := in.ask(ctx, "", in.smiPath(), "-L")
	index := -1
	for line := range strings.Lines(listing.Stdout) {
		if strings.HasPrefix(line, "GPU ") {
			index++
		}
		if strings.Contains(line, "UUID: "+prefix) {
			return index
		}
	}
	return -1
}
