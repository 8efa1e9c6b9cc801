package wl

// A Palette numbers distinct hashes from 0, in the order that it meets them.
// Unlike a map it is two flat arrays, so that it can live in a caller's memory.
// The zero Palette is empty.
type Palette struct {
	Hashes []Hash
	Table  []int32 // Open addressing, at most half full: a number plus one, or 0.
}

// Len returns the number of distinct hashes.
func (p *Palette) Len() int { return len(p.Hashes) }

// Find returns the number of a hash, or -1.
func (p *Palette) Find(hash Hash) int32 {
	if len(p.Table) == 0 {
		return -1
	}
	return *p.entry(hash) - 1
}

// Translate returns, for each of the palette's numbers, that of the same hash in another, or -1.
func (p *Palette) Translate(other *Palette) []int32 {
	numbers := make([]int32, p.Len())
	for number, hash := range p.Hashes {
		if numbers[number] = int32(number); p != other {
			numbers[number] = other.Find(hash)
		}
	}
	return numbers
}

// Intern returns the number of a hash, and gives it one if it has none.
func (p *Palette) Intern(hash Hash) int32 {
	if 2*p.Len() >= len(p.Table) {
		p.Table = make([]int32, max(64, 2*len(p.Table)))
		for number, known := range p.Hashes {
			*p.entry(known) = int32(number + 1)
		}
	}
	entry := p.entry(hash)
	if *entry == 0 {
		p.Hashes = append(p.Hashes, hash)
		*entry = int32(p.Len())
	}
	return *entry - 1
}

func (p *Palette) entry(hash Hash) *int32 {
	for at := hash.Lo; ; at++ {
		if entry := &p.Table[at&uint64(len(p.Table)-1)]; *entry == 0 || p.Hashes[*entry-1] == hash {
			return entry
		}
	}
}
