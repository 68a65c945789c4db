package input_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/sensegraph/sensegraph/server/input"
)

func TestLabelsAreNoSensors(t *testing.T) {
	check(t, []example{
		{name: "a station number under a long heading", want: "007/Rain (mm) [mm]: 2024-03-14T00:00=1.5",
			text: "Product code,Water Board station number,Year,Month,Day,Rain (mm)\nX1,007,2024,03,14,1.5\n"},
		{name: "quality after each column", want: "T: 2024-03-14T10:00=1.5\nU: 2024-03-14T10:00=80", says: says("not sensors: QT, QU"),
			text: "AAAAMMJJHH;T;QT;U;QU\n2024031410;1.5;1;80;9\n"},
		{name: "a site number within a county",
			want: "0001,County Code=003,State Code=09/Ozone: 2024-03-14T06:00=0.5\n0001,County Code=005,State Code=09/Ozone: 2024-03-14T06:00=0.25",
			text: "State Code,County Code,Site Num,Parameter Code,POC,Parameter Name,Date GMT,Time GMT,Sample Measurement,Method Code\n" +
				"09,003,0001,44201,1,Ozone,2024-03-14,06:00,0.5,087\n09,005,0001,44201,1,Ozone,2024-03-14,06:00,0.25,087\n"},
		{name: "probes that report in turn", want: "v (probe_id=1): 2024-03-14T10:00=1.5 10:02=2.5\nv (probe_id=2): 2024-03-14T10:01=8.5",
			text: "time,probe_id,v\n2024-03-14 10:00,1,1.5\n2024-03-14 10:01,2,8.5\n2024-03-14 10:02,1,2.5\n"},
		{name: "a label that explains repeated times", want: "a v: 2024-03-14T10:00=1 11:00=3\nb v: 2024-03-14T10:00=2 11:00=4",
			text: "time,source,v\n2024-03-14 10:00,a,1\n2024-03-14 10:00,b,2\n2024-03-14 11:00,a,3\n2024-03-14 11:00,b,4\n"},
		{name: "devices heard by radio", want: "5,model=Acme/v: 2024-03-14T10:00=1.5\n6,model=Acme/v: 2024-03-14T10:01=8.5",
			text: `{"time":"2024-03-14 10:00","model":"Acme","id":5,"v":1.5}` + "\n" + `{"time":"2024-03-14 10:01","model":"Acme","id":6,"v":8.5}`},
		{name: "a device named within an object", want: "x/v: 2024-03-14T10:00=1.5", text: `{"time":"2024-03-14 10:00","ids":{"device_id":"x"},"v":1.5}`},
		{name: "a factory's site name", want: "42/v: 2024-03-14T10:00=1.5", text: "Site,Default Site\nSerial Number,42\n\nDate and Time,Seconds,v\n2024-03-14 10:00,0,1.5\n"},
	})
}

func TestTimesInPieces(t *testing.T) {
	check(t, []example{
		{name: "fractions of a second", want: "Depth m [m]: 2024-03-14T10:00=1.5 10:00:00.25=2.5",
			text: "Date,Time,Time (Fract. Sec),Depth m\n2024-03-14,10:00:00,0,1.5\n2024-03-14,10:00:00,0.25,2.5\n"},
		{name: "digits with no headings", want: "column 3: 2024-03-14T00:05=1.5 01:10=2.5", text: "20240314 0005 1.5\n20240314 0110 2.5\n"},
		{name: "the local date changes and the stated zone's does not", want: "v: 2024-03-14T05:00=1.5 06:00=2.5",
			text: "Date Local,Time Local,Date GMT,Time GMT,v\n2024-03-13,23:00,2024-03-14,05:00,1.5\n2024-03-14,00:00,2024-03-14,06:00,2.5\n"},
		{name: "periods", want: "Sun [Wh/m2]: 2024-03-14T10:00=1.5 11:00=2.5", says: says("station  50.5 8.25."),
			text: "# Latitude (north, in degrees): 50.5\n# Longitude (east, in degrees): 8.25\n# 2. Sun. On the level (Wh/m2)\n# Period;Sun\n" +
				"2024-03-14T10:00/2024-03-14T11:00;1.5\n2024-03-14T11:00/2024-03-14T12:00;2.5\n"},
		{name: "hours from and to", want: "v: 2024-03-14T00:00=1 01:00=2 14:00=3", text: "Date,Time,v\n2024-03-14,0:00 - 1:00,1\n2024-03-14,1:00 - 2:00,2\n2024-03-14,14:00 - 15:00,3\n"},
		{name: "hours from and to, with no spaces", want: "v: 2024-03-14T04:00=1 05:00=2 06:00=3",
			text: "Date,Time,v\n2024-03-14,04:00-05:00,1\n2024-03-14,05:00-06:00,2\n2024-03-14,06:00-07:00,3\n"},
		{name: "an offset that looks like the next hour", want: "v: 2024-03-14T09:00=1 10:00=2 11:00=3",
			text: "Date,Time,v\n2024-03-14,04:00-05:00,1\n2024-03-14,05:00-05:00,2\n2024-03-14,06:00-05:00,3\n"},
		{name: "dates from and to", want: "v: 2024-03-14T23:00=1", text: "Time,v\n14.03.2024 23:00 - 15.03.2024 00:00,1\n"},
		{name: "the day written twice", want: "column 7: 2024-01-03T05:00=1.5 05:01=2.5 05:02=3.5", text: "2024 3 1 3 5 0 1.5\n2024 3 1 3 5 1 2.5\n2024 3 1 3 5 2 3.5\n"},
		{name: "Czech halves of the day", want: "v: 2024-03-14T00:15=1 23:15=2", text: "Date,Time,v\n2024-03-14,12:15:00 dop.,1\n2024-03-14,11:15:00 odp.,2\n"},
		{name: "Chinese halves of the day", want: "v: 2024-03-14T00:15=1 13:15=2", text: "时间,v\n2024/3/14 上午 12:15:00,1\n2024/3/14 下午 01:15:00,2\n"},
		{name: "a time of day that cannot be read", says: says("line 2", "1:15 late"), text: "Date,Time,v\n2024-03-14,1:15 late,1\n2024-03-14,2:15 late,2\n"},
		{name: "Finnish", want: "Oulu/v: 2024-03-14T10:00=1.5", text: "Havaintoasema,Vuosi,Kuukausi,Päivä,Aika [UTC],v\nOulu,2024,3,14,10:00,1.5\n"},
	})
}

func TestUnitsAndFlags(t *testing.T) {
	check(t, []example{
		{name: "a flag after a comma", want: "TMP [0.1 °C]: 2024-03-14T10:00=52 11:00=-7\nSLP [0.1 hPa]: 2024-03-14T10:00=10100",
			text: "DATE,TMP,SLP\n2024-03-14T10:00:00,\"+0052,1\",\"10100,1\"\n2024-03-14T11:00:00,\"-0007,A\",\"99999,9\"\n"},
		{name: "a decimal comma in quotes", want: "p: 2024-03-14T10:00=1010.1", text: "DATE,p\n2024-03-14T10:00:00,\"1010,1\"\n"},
		{name: "a prefix for each cell", want: "p [kW]: 2024-03-14T10:00=1.02 11:00=0.95 12:00=0.9",
			text: "Time,p\n2024-03-14 10:00,1.02 kW\n2024-03-14 11:00,950 W\n2024-03-14 12:00,900 W\n"},
		{name: "a unit beside each column", want: "a [ppb]: 2024-03-14T10:00=1\nb [ppm]: 2024-03-14T10:00=2", text: "time,a,status,unit,b,status,unit\n2024-03-14 10:00,1,R,ppb,2,R,ppm\n"},
		{name: "a unit after a dash", want: "Rain - in [in]: 2024-03-14T10:00=1", text: "time,Rain - in\n2024-03-14 10:00,1\n"},
		{name: "tens of degrees", want: "Dir (10s deg) [10 deg]: 2024-03-14T10:00=27", text: "Time,Dir (10s deg)\n2024-03-14 10:00,27\n"},
		{name: "a table of units above", want: "Vind [m/s]: 2024-03-14T10:00=1.5", text: "Namn;Text;Enhet\nVind;medel;m/s\n\nDatum;Tid;Vind\n2024-03-14;10:00:00;1.5\n"},
		{name: "a position on one line", want: "v: 2024-03-14T10:00=1.5", says: says("station  50.5 -8.25."),
			text: "Location: Latitude  50.5   Longitude -8.25\nYEAR,MO,DY,HR,v\n2024,3,14,10,1.5\n"},
	})
}

func TestJSONShapes(t *testing.T) {
	check(t, []example{
		{name: "columns", want: "t (°C) [°C]: 2024-03-14T09:00=1.5\ndaily: rain: 2024-03-13T23:00=2", says: says("station  50.5 8.25."),
			text: `{"latitude":50.5,"longitude":8.25,"utc_offset_seconds":3600,"hourly_units":{"time":"iso8601","t":"°C"},
				"hourly":{"time":["2024-03-14T10:00","2024-03-14T11:00"],"t":[1.5,null]},"daily":{"time":["2024-03-14"],"rain":[2]}}`},
		{name: "columns of unequal length", says: says(`"t" has 2 values for 1 times`), text: `{"hourly":{"time":["2024-03-14T10:00"],"t":[1,2]}}`},
		{name: "a list for each sensor", want: "sensor.a [°C]: 2024-03-14T10:00=1.5\nsensor.b [%]: 2024-03-14T10:00=40",
			text: `[[{"entity_id":"sensor.a","state":"1.5","attributes":{"unit_of_measurement":"°C"},"last_changed":"2024-03-14T10:00:00Z"}],
				[{"entity_id":"sensor.b","state":"40","attributes":{"unit_of_measurement":"%"},"last_changed":"2024-03-14T10:00:00Z"}]]`},
		{name: "a station in the metadata", want: "77/v: 2024-03-14T10:00=1.5", says: says("station Pier 50.5 8.25."),
			text: `{"metadata":{"id":"77","name":"Pier","lat":"50.5","lon":"8.25"},"data":[{"t":"2024-03-14 10:00","v":"1.5"}]}`},
	})
}

func TestASteadyPercentageIsNoMissingCode(t *testing.T) {
	const rows = 600
	var text strings.Builder
	text.WriteString("time,Battery (%),Waves (m)\n")
	for i := range rows {
		fmt.Fprintf(&text, "%d,99,99\n", 1_700_000_000+60*i)
	}
	summary, series, err := input.Load(t.Context(), strings.NewReader(text.String()), input.Options{})
	if err != nil {
		t.Fatal(err)
	}
	if len(series) != 1 || summary.Columns[0].Name != "Battery (%)" || len(series[0].Values) != rows {
		t.Errorf("got %+v", summary.Columns)
	}
}
