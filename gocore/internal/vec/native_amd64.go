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

var nativeTransport = map[Path][]any{
	AVX2: {
		Transport[int16]{price16AVX2, cheapest16AVX2, straddle16AVX2, addInside16AVX2, displace16AVX2, manhattan16AVX2},
		Transport[int32]{price32AVX2, cheapest32AVX2, straddle32AVX2, addInside32AVX2, displace32AVX2, manhattan32AVX2},
		Transport[int64]{price64AVX2, cheapest64AVX2, straddle64AVX2, addInside64AVX2, displace64AVX2, manhattan64AVX2},
	},
	AVX512: {
		Transport[int16]{price16AVX512, cheapest16AVX512, straddle16AVX512, addInside16AVX512, displace16AVX512, manhattan16AVX512},
		Transport[int32]{price32AVX512, cheapest32AVX512, straddle32AVX512, addInside32AVX512, displace32AVX512, manhattan32AVX512},
		Transport[int64]{price64AVX512, cheapest64AVX512, straddle64AVX512, addInside64AVX512, displace64AVX512, manhattan64AVX512},
	},
}
