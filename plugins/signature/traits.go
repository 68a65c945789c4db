package signature

// A trait is one figure that describes a stream. It is NaN where the readings cannot tell.
type trait int

// The first traits are in the stream's own unit. From relSwing on they are the same in any unit,
// except that relSwing needs the unit's zero to be a true zero.
const (
	level trait = iota // the mean
	low                // the 1st percentile
	high               // the 99th percentile, or the greatest value of a stream that is nearly always at its floor
	swing              // the mean range within a day

	relSwing // swing over level
	drift    // the mean change from one day's mean to the next, over swing
	rough    // the mean change in an hour, over swing
	jitter   // the mean change of the hourly change, over the hourly change: 1.41 for a random walk, 1.73 for noise
	steady   // the hourly change's mean size over its root mean square: 0.8 for a bell curve, near 0 for rare jumps
	rise     // from -1, where all sharp changes are falls, to 1, where they are rises
	restless // the correlation of the hourly change's size with the level
	daily    // the share of the variation within days that repeats every day
	peaked   // the skewness of the mean day: positive for a short peak over a long trough
	halfDay  // the share of the variation within days that has a period near 12 hours
	lunar    // the share of it that keeps time with the moon
	weekly   // how far weekends stand from the days around them, over the usual change between days
	middle   // where the mean lies from low (0) to high (1)
	floor    // the share of readings at the bottom of the range
	ceiling  // the share of readings at the top of the range
	flat     // the share of hours with no change
	wraps    // the share of large jumps that cross nearly the whole range
	climbs   // the share of changes that are rises
	covered  // the share of the day's hours in which there are ever readings
	levels   // the number of distinct values, in a sample
	traitCount
)

type traits [traitCount]float64

// scale says how a trait is compared with a range.
type scale struct {
	name string
	// logarithmic traits are compared by ratio.
	logarithmic bool
	// usual is the range that a profile has where it states none.
	usual span
	// slack is how far outside a range counts as one unit of doubt.
	slack float64
	// weight is how much the trait counts. It is below 1 because traits overlap in what they say.
	weight float64
}

// span is a range, both ends included.
type span struct{ from, to float64 }

func scales() *[traitCount]scale {
	return &[traitCount]scale{
		level:    {name: "level", weight: 1},
		low:      {name: "low", weight: 1},
		high:     {name: "high", weight: 1},
		swing:    {"swing", true, span{1e-3, 1e4}, 0.25, 0.7},
		relSwing: {"relative swing", true, span{0.003, 10}, 0.2, 0.4},
		drift:    {"drift", true, span{0.05, 1.2}, 0.2, 0.6},
		rough:    {"roughness", true, span{0.04, 0.3}, 0.08, 0.6},
		jitter:   {"jitter", false, span{0.4, 1.9}, 0.07, 0.6},
		steady:   {"steadiness", false, span{0.1, 0.85}, 0.04, 0.6},
		rise:     {"rise", false, span{-0.5, 0.7}, 0.08, 0.6},
		restless: {"restlessness", false, span{-0.45, 0.75}, 0.08, 0.6},
		daily:    {"daily cycle", false, span{0, 0.95}, 0.06, 0.6},
		peaked:   {"peakedness", false, span{-0.9, 1.6}, 0.2, 0.4},
		halfDay:  {"half-day cycle", false, span{0, 0.35}, 0.05, 0.4},
		lunar:    {"lunar cycle", false, span{0, 0.06}, 0.04, 0.7},
		weekly:   {"weekly cycle", false, span{0, 0.1}, 0.12, 0.4},
		middle:   {"middle", false, span{0.05, 0.8}, 0.04, 0.6},
		floor:    {"floor", false, span{0, 0.2}, 0.05, 0.7},
		ceiling:  {"ceiling", false, span{0, 0.12}, 0.04, 0.4},
		flat:     {"flatness", false, span{0, 0.6}, 0.08, 0.4},
		wraps:    {"wrapping", false, span{0, 0.12}, 0.06, 0.6},
		climbs:   {"climbing", false, span{0.25, 0.65}, 0.05, 0.6},
		covered:  {"hours covered", false, span{0.95, 1}, 0.04, 0.4},
		levels:   {"levels", true, span{6, 1100}, 0.2, 0.7},
	}
}
