package store

// Neighbours returns all the quads that hold id as their subject (S) or object (O), in SPOG or OSPG order.
// For a node with few quads, reading them costs less than opening a Cursor. It is false if they lie in several layers.
func (s *Snapshot) Neighbours(at uint8, id ID) (quads []Quad, ok bool) {
	order := Order(at & 3) // each order has the number of its leading position
	for _, l := range s.layers {
		var rows []Quad
		if x := &l.adds[order]; int(id)+1 < len(x.starts) {
			rows = x.rows[x.starts[id]:x.starts[id+1]]
		} else {
			rows = x.find(&Quad{S: id, O: id}, order, 1)
		}
		if len(rows) > 0 && quads != nil || len(l.dels[order].rows) > 0 && len(l.dels[order].find(&Quad{S: id, O: id}, order, 1)) > 0 {
			return nil, false
		} else if len(rows) > 0 {
			quads = rows
		}
	}
	return quads, true
}
