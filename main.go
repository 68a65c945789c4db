// Command sensegraph is a knowledge-graph server for sensor data.
package main

func main() {}
