package buckets_test

import (
	"fmt"

	"graphmover/gocore/internal/buckets"
)

func ExampleSort() {
	words := []string{"cc", "a", "dddd", "bb"}
	var byLength buckets.Sort[int]
	byLength.Reset(5)
	for _, word := range words {
		byLength.Expect(len(word), 1)
	}
	sorted := make([]string, byLength.Arrange())
	for _, word := range words {
		sorted[byLength.Place(len(word), 1)] = word
	}
	fmt.Println(sorted, byLength.Starts())
	// Output: [a cc bb dddd] [0 0 1 3 3 4]
}
