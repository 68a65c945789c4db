#!/usr/bin/env python3
"""A sensegraph analyzer that describes a stream's daily rhythm: how strong it is, and when it peaks."""

import json
import math
from array import array
from collections.abc import Sequence
from statistics import fmean

import analyzer_pb2 as pb
from sensegraph_plugin import Call, Invalid, Payload, TooLittleData, serve

VOCABULARY = "https://example.org/rhythm#"
XSD = "http://www.w3.org/2001/XMLSchema#"
HOUR = 3_600_000_000_000


def hour_of(time: int) -> int:
    return time // HOUR % 24


def mean_day(call: Call, times: Sequence[int], values: Sequence[float]) -> list[float]:
    """Returns the mean for each hour of the day, in UTC."""
    if not call.settings["days"].isdecimal() or (days := int(call.settings["days"])) < 1:
        raise Invalid(f"days is {call.settings['days']!r}, but must be a whole number above zero")
    hours: list[list[float]] = [[] for _ in range(24)]
    for time, value in zip(times, values, strict=True):
        hours[hour_of(time)].append(value)
    if not all(hours) or times[-1] - times[0] < days * 24 * HOUR:
        raise TooLittleData(f"a rhythm needs {days} days, with readings at every hour of the day")
    return [fmean(hour) for hour in hours]


def analyze(call: Call) -> pb.Findings:
    day = mean_day(call, call.times, call.values)
    level = fmean(day)
    spread = math.hypot(*(value - level for value in call.values)) / math.sqrt(len(call.values))
    # The squares of this vector sum to the share of the variance that the time of day explains.
    shape = [(mean - level) / spread / math.sqrt(24) if spread else 0.0 for mean in day]
    strength = min(1.0, sum(part * part for part in shape))
    peak = day.index(max(day))
    findings = pb.Findings(
        vector=shape,
        triples=[
            pb.Triple(predicate=VOCABULARY + "strength", value=f"{strength:.3f}", datatype=XSD + "double"),
            pb.Triple(predicate=VOCABULARY + "peakHour", value=str(peak), datatype=XSD + "integer"),
        ],
        report=json.dumps({"strength": round(strength, 3), "peak_hour": peak}).encode(),
    )
    dark_hours = sum(abs(mean) < 0.01 * day[peak] for mean in day)
    if 6 <= dark_hours <= 18 and 50 < day[peak] < 1200:
        findings.candidates.add(
            property="surface_downwelling_shortwave_flux_in_air",
            confidence=0.6 * strength,
            unit="W m-2",
            reasons=[f"zero for {dark_hours} hours a day"],
        )
    return findings


def anomalies(call: Call) -> Payload:
    readings = call.readings(call.request.act.streams[0].id)
    day = mean_day(call, readings.times, readings.values)
    departures = (value - day[hour_of(time)] for time, value in zip(readings.times, readings.values, strict=True))
    return Payload(readings.times, array("d", departures))


if __name__ == "__main__":
    serve(
        pb.Description(
            name="rhythm",
            version="1.0.0",
            description="Describes a stream's daily rhythm",
            settings=[pb.Param(name="days", default="3", description="How many days a stream must span")],
            actions=[pb.Action(name="anomalies", description="Returns a stream less its mean day", needs_stream=True)],
        ),
        analyze,
        actions={"anomalies": anomalies},
    )
