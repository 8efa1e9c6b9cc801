package vec

import "golang.org/x/sys/cpu"

// Supported returns the paths that this CPU can run, slowest first.
func Supported() []Path {
	paths := []Path{Portable}
	if x := cpu.X86; x.HasAVX2 && x.HasFMA && x.HasBMI1 && x.HasBMI2 {
		paths = append(paths, AVX2)
		if x.HasAVX512F && x.HasAVX512BW && x.HasAVX512DQ && x.HasAVX512VL {
			paths = append(paths, AVX512)
		}
	}
	return paths
}
