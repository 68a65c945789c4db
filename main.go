// Command sensegraph is a knowledge-graph server for sensor data.
package main

import "github.com/sensegraph/sensegraph/server/cli"

func main() { cli.Main() }
