package headroom

import "sync"

// ballast is never written, so it takes no real memory. The collector counts it, and so waits that much longer.
var ballast = sync.OnceValue(func() []byte { return make([]byte, 16<<20) })

// Keep spares a process with a small heap from collecting it every few megabytes: the heap may grow by 16 MiB more
// between collections. Unlike a higher GOGC, it costs a large heap nothing more.
func Keep() { ballast() }
