// Package sdk is what an analyzer is written with.
//
// An analyzer is a program whose main function calls [Serve] with a [Plugin]. The server starts it, sends it each
// stream's readings, and turns the [Findings] into triples. Package sdktest runs an analyzer in a test with no server.
package sdk
