// Package demo holds the sample that `sensegraph demo` loads: four months of hourly weather at New York's three
// airports, under meaningless column names. The reference model is never trained on it.
//
// It is March to June of the `weather` table in Hadley Wickham's R package nycflights13 1.0.2 (CC0), which has
// the airports' ASOS readings from the Iowa Environmental Mesonet.
package demo

import "embed"

// Sample has one gzipped CSV file in its sample folder for each of Stations.
//
//go:embed sample
var Sample embed.FS

// Stations are the airports' codes.
var Stations = []string{"EWR", "JFK", "LGA"}
