//go:build !amd64

package vec

// Supported returns the paths that this CPU can run, slowest first.
func Supported() []Path { return []Path{Portable} }

var native map[Path][]any
