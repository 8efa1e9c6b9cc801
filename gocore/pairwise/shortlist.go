package pairwise

import "slices"

// Equal fractions may round apart, so distances this close tie.
const tie = 1 + 1e-12

// A shortlist keeps the nearest classes that hold some number of items, and all that tie with them.
type shortlist struct {
	members Members
	wanted  int
	radius  float64
	list    []Neighbour
	trimmed int // The length of the list when it was last sorted.
}

func (s *shortlist) reset(wanted int, radius float64) {
	s.wanted, s.radius, s.list, s.trimmed = wanted, radius, s.list[:0], 0
}

// choose starts afresh from a distance for each class.
func (s *shortlist) choose(distances []float64, wanted int, radius float64) {
	s.reset(wanted, radius)
	for class, distance := range distances {
		if distance <= s.radius {
			s.list = append(s.list, Neighbour{class, distance})
			if len(s.list)/4 >= max(wanted, s.trimmed) {
				s.trim()
			}
		}
	}
	s.trim()
}

// offer adds one class, and keeps the radius nearly as tight as it can be.
func (s *shortlist) offer(class int, distance float64) {
	if distance <= s.radius {
		if s.list = append(s.list, Neighbour{class, distance}); len(s.list) > s.trimmed+s.trimmed/8 {
			s.trim()
		}
	}
}

func (s *shortlist) trim() {
	slices.SortFunc(s.list, Neighbour.compare)
	items := 0
	for k, class := range s.list {
		if class.Distance > s.radius {
			s.list = s.list[:k]
			break
		}
		if items += len(s.members.of(class.Item)); items >= s.wanted {
			s.radius = min(s.radius, class.Distance*tie)
		}
	}
	s.trimmed = len(s.list)
}
