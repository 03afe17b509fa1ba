package library

import "slices"

// intSet places numbers as a set of CPython does. The order is always the same there, so it shows in users' files, as in lists of ports.
type intSet struct {
	slots []intSlot
	// taken also counts the slots of members that were removed.
	size, taken int
}

type intSlot struct {
	n                 int
	isTaken, isMember bool
}

func newIntSet(items []any) *intSet {
	s := &intSet{slots: make([]intSlot, 8)}
	for _, item := range items {
		s.add(item.(int))
	}
	return s
}

func (s *intSet) members() (members []int) {
	for _, slot := range s.slots {
		if slot.isMember {
			members = append(members, slot.n)
		}
	}
	return members
}

// find returns the slot that has n, or else the one that would get it.
func (s *intSet) find(n int) *intSlot {
	const neighbours = 9
	hash := int64(n) % (1<<61 - 1)
	if hash == -1 {
		hash = -2
	}
	var vacated *intSlot
	mask, perturbation := uint64(len(s.slots)-1), uint64(hash)
	for start := perturbation & mask; ; start = (start*5 + 1 + perturbation) & mask {
		end := start
		if start+neighbours <= mask {
			end += neighbours
		}
		for i := start; i <= end; i++ {
			switch slot := &s.slots[i]; {
			case !slot.isTaken && vacated != nil:
				return vacated
			case !slot.isTaken, slot.isMember && slot.n == n:
				return slot
			case !slot.isMember:
				vacated = slot
			}
		}
		perturbation >>= 5
	}
}

func (s *intSet) has(n int) bool { return s.find(n).isMember }

func (s *intSet) put(n int) (tookSlot bool) {
	slot := s.find(n)
	if !slot.isMember {
		s.size++
	}
	if tookSlot = !slot.isTaken; tookSlot {
		s.taken++
	}
	*slot = intSlot{n, true, true}
	return tookSlot
}

func (s *intSet) add(n int) {
	if s.put(n) && s.isCrowdedWith(0) {
		s.makeRoom()
	}
}

func (s *intSet) remove(n int) (had bool) {
	slot := s.find(n)
	if had = slot.isMember; had {
		slot.isMember = false
		s.size--
	}
	return had
}

func (s *intSet) isCrowdedWith(more int) bool { return (s.taken+more)*5 >= (len(s.slots)-1)*3 }

func (s *intSet) makeRoom() {
	if s.size > 50000 {
		s.resize(s.size * 2)
	} else {
		s.resize(s.size * 4)
	}
}

func (s *intSet) resize(moreThan int) {
	members, length := s.members(), 8
	for length <= moreThan {
		length *= 2
	}
	*s = intSet{slots: make([]intSlot, length)}
	for _, n := range members {
		s.put(n)
	}
}

func (s *intSet) merge(other *intSet) *intSet {
	if other.size > 0 && s.isCrowdedWith(other.size) {
		s.resize((s.size + other.size) * 2)
	}
	if s.taken == 0 && len(s.slots) == len(other.slots) {
		return &intSet{slices.Clone(other.slots), other.size, other.taken}
	}
	for _, n := range other.members() {
		s.add(n)
	}
	return s
}

func (s *intSet) clone() *intSet { return newIntSet(nil).merge(s) }

func (s *intSet) union(other *intSet) *intSet { return s.clone().merge(other) }

func (s *intSet) those(keeps func(int) bool) *intSet {
	return newIntSet(anys(slices.DeleteFunc(s.members(), func(n int) bool { return !keeps(n) })))
}

func (s *intSet) intersection(other *intSet) *intSet {
	if other.size > s.size {
		return s.those(other.has)
	}
	return other.those(s.has)
}

func (s *intSet) difference(other *intSet) *intSet {
	if s.size/4 <= other.size {
		return s.those(func(n int) bool { return !other.has(n) })
	}
	rest := s.clone()
	for _, n := range other.members() {
		rest.remove(n)
	}
	if rest.taken-rest.size > (len(rest.slots)-1)/4 {
		rest.makeRoom()
	}
	return rest
}

func (s *intSet) symmetricDifference(other *intSet) *intSet {
	result := other.clone()
	for _, n := range s.members() {
		if !result.remove(n) {
			result.add(n)
		}
	}
	return result
}
