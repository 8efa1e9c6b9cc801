package wwls

import "graphmover/gocore/internal/vec"

// An overlap numbers the subtrees that one cloud of x shares with y. Only
// those bring two points closer than the sum of their sizes.
type overlap struct {
	x, y *Embedding
	inY  []int32 // For each colour of x, the same colour in y, or -1.

	cloud  *Cloud
	slot   []int32 // For each colour of y, its place in shared plus one, or 0.
	shared []int32
}

func (o *overlap) focus(cloud *Cloud) {
	if o.cloud == cloud {
		return
	}
	for _, colour := range o.shared {
		o.slot[colour] = 0
	}
	o.cloud, o.shared = cloud, o.shared[:0]
	for _, point := range o.x.Points[cloud.Start:cloud.End] {
		for _, term := range o.x.terms(point) {
			if colour := o.inY[term.Index]; colour >= 0 && o.slot[colour] == 0 {
				o.shared = append(o.shared, colour)
				o.slot[colour] = int32(len(o.shared))
			}
		}
	}
}

// slotOf returns the slot of a term of the cloud, or 0 if y lacks its subtree.
func (o *overlap) slotOf(term vec.Term) int {
	if colour := o.inY[term.Index]; colour >= 0 {
		return int(o.slot[colour])
	}
	return 0
}
