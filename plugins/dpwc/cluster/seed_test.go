package cluster

import "flag"

// Property tests repeat from run to run. -rapid.seed=0 draws new cases.
func init() { _ = flag.Set("rapid.seed", "1") }
