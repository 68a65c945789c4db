package number

import "bytes"

// lower folds a short ASCII word into room. A longer one comes back as it is, and so matches nothing.
func lower(cell []byte, room *[16]byte) []byte {
	if len(cell) > len(room) {
		return cell
	}
	for i, c := range cell {
		if c >= 'A' && c <= 'Z' {
			c |= 0x20
		}
		room[i] = c
	}
	return room[:len(cell)]
}

// Missing reports whether a cell is empty, or one of the usual ways to write "no reading".
func Missing(cell []byte) bool {
	var room [16]byte
	switch string(lower(cell, &room)) {
	case "nan", "-nan", "na", "n/a", "n.a.", "#n/a", "<na>", "null", "none", "nil", `\n`, "m", "mm", "nd", "n.d.",
		"inf", "-inf", "+inf", "infinity", "-infinity", "missing", "nodata", "no data", "unavailable", "unknown",
		"undefined", "–", "—":
		return true
	}
	return len(bytes.TrimLeft(cell, "-.,*/?_ ")) == 0
}

// Switch reads true and on as 1, and false and off as 0.
func Switch(cell []byte) (float64, bool) {
	var room [16]byte
	switch string(lower(cell, &room)) {
	case "true", "on":
		return 1, true
	case "false", "off":
		return 0, true
	}
	return 0, false
}

var compassPoints = [...]string{
	"n", "nne", "ne", "ene", "e", "ese", "se", "sse", "s", "ssw", "sw", "wsw", "w", "wnw", "nw", "nnw",
}

var compassWords = [...]string{"north", "northeast", "east", "southeast", "south", "southwest", "west", "northwest"}

// Compass reads a point of the compass as degrees clockwise from north.
func Compass(cell []byte) (float64, bool) {
	var room [16]byte
	word := lower(cell, &room)
	for i, point := range compassPoints {
		if string(word) == point || i%2 == 0 && string(word) == compassWords[i/2] {
			return float64(i) * 22.5, true
		}
	}
	return 0, false
}

// NoDirection reports whether a cell says that the wind had no direction.
func NoDirection(cell []byte) bool {
	var room [16]byte
	switch string(lower(cell, &room)) {
	case "calm", "variable", "var", "vrb":
		return true
	}
	return false
}
