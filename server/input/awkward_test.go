package input_test

import (
	"testing"

	"github.com/sensegraph/sensegraph/server/input"
)

func TestTimes(t *testing.T) {
	berlin := input.Options{Timezone: "Europe/Berlin"}
	check(t, []example{
		{name: "byte-order mark", text: "\ufefftime,v\n2024-03-14T10:00:00Z,1\n", want: "v: 2024-03-14T10:00=1"},
		{name: "no time column is never now", text: "a,b\n1,2\n3,4\n", says: says("--time-column")},
		{name: "no zone", text: "time,v\n2024-03-14 10:00,1\n", want: "v: 2024-03-14T10:00=1", says: says("UTC is used")},
		{name: "one time twice", text: "time,v\n2024-03-14 10:00,1\n2024-03-14 10:00,2\n2024-03-14 09:00,3\n", want: "v: 2024-03-14T09:00=3 10:00=1"},
		{name: "both clock changes", opt: berlin, refused: 1, says: says(`line 3: "2023-03-26 02:30" falls in the hour that the clocks skipped`),
			text: "time,v\n2023-03-26 01:30,1\n2023-03-26 02:30,2\n2023-03-26 03:30,3\n" +
				"2023-10-29 01:30,4\n2023-10-29 02:00,5\n2023-10-29 02:30,6\n2023-10-29 02:00,7\n2023-10-29 02:30,8\n2023-10-29 03:00,9\n",
			want: "v: 2023-03-26T00:30=1 01:30=3 2023-10-28T23:30=4 2023-10-29T00:00=5 00:30=6 01:00=7 01:30=8 02:00=9"},
		{name: "repeated hour, hourly", opt: berlin, text: "time,v\n2023-10-29 01:00,1\n2023-10-29 02:00,2\n2023-10-29 02:00,3\n2023-10-29 03:00,4\n",
			want: "v: 2023-10-28T23:00=1 2023-10-29T00:00=2 01:00=3 02:00=4"},
		{name: "repeated hour, newest first", opt: berlin, text: "time,v\n2023-10-29 03:00,4\n2023-10-29 02:00,3\n2023-10-29 02:00,2\n2023-10-29 01:00,1\n",
			want: "v: 2023-10-28T23:00=1 2023-10-29T00:00=2 01:00=3 02:00=4"},
		{name: "repeated hour, with a repeated row", opt: berlin, text: "time,v\n2023-10-29 01:50,1\n2023-10-29 02:00,2\n2023-10-29 02:00,2\n2023-10-29 02:10,3\n",
			want: "v: 2023-10-28T23:50=1 2023-10-29T00:00=2 00:10=3"},
		{name: "repeated hour, two stations", opt: berlin,
			text: "time,site,v\n2023-10-29 02:00,a,1\n2023-10-29 02:00,b,2\n2023-10-29 02:00,a,3\n2023-10-29 02:00,b,4\n",
			want: "a/v: 2023-10-29T00:00=1 01:00=3\nb/v: 2023-10-29T00:00=2 01:00=4"},
		{name: "a stated zone outranks the option", opt: berlin, text: "time (UTC),v\n2024-03-14 10:00,1\n", want: "v: 2024-03-14T10:00=1"},
		{name: "the option settles an abbreviation", opt: input.Options{Timezone: "Europe/Dublin"}, text: "time,v\n2024-07-14 10:00:00 IST,1\n", want: "v: 2024-07-14T09:00=1"},
		{name: "unknown zone", text: "time,v\n2024-07-14 10:00:00 XQT,1\n", says: says("line 2", "--timezone")},
		{name: "bad zone option", opt: input.Options{Timezone: "Mars/Base"}, text: "time,v\n2024-07-14 10:00,1\n", says: says(`"Mars/Base" is not known`)},
		{name: "epochs", text: "ts,v\n1648731311,1\n1648731312000,2\n1648731313000000,3\n1648731314000000001,4\n1648731315.25,5\n",
			want: "v: 2022-03-31T12:55:11=1 12:55:12=2 12:55:13=3 12:55:14.000000001=4 12:55:15.25=5"},
		{name: "days that do not exist", refused: 3, says: says(`line 2: "2000-00-00T10:00:00Z" is not a date`, "line 4:", "line 5:"),
			text: "time,v\n2000-00-00T10:00:00Z,1\n2023-02-28T10:00:00Z,2\n2023-02-29T10:00:00Z,3\n2023-03-01T25:00:00Z,4\n2023-03-02T10:00:00Z,5\n",
			want: "v: 2023-02-28T10:00=2 2023-03-02T10:00=5"},
		{name: "fractional seconds and leading zeros", text: "station,time,v\n03401385,2024-03-14 10:00:00,1\n03401385,2024-03-14 10:00:00.125,2\n",
			want: "03401385/v: 2024-03-14T10:00=1 10:00:00.125=2"},
		{name: "hour 24", text: "date,time,v\n2023-12-31,23:00,1\n2023-12-31,24:00,2\n", want: "v: 2023-12-31T23:00=1 2024-01-01T00:00=2"},
		{name: "noon and midnight", text: "time,v\n3/14/24 12:05 AM,1\n3/14/24 12:05 PM,2\n3/14/24 1:05 p. m.,3\n", want: "v: 2024-03-14T00:05=1 12:05=2 13:05=3"},
		{name: "order from the steps", text: "time,v\n01/02/2024 23:00,1\n01/02/2024 23:30,2\n02/02/2024 00:00,3\n",
			want: "v: 2024-02-01T23:00=1 23:30=2 2024-02-02T00:00=3", says: says("day, month, year")},
		{name: "order from monthly steps", text: "date,v\n01/11/2023,1\n01/12/2023,2\n01/01/2024,3\n", want: "v: 2023-11-01T00:00=1 2023-12-01T00:00=2 2024-01-01T00:00=3"},
		{name: "order from the heading", text: "Time(DD/MM/YYYY h:mm:ss A),v\n01/02/2024 1:00:00 PM,1\n", want: "v: 2024-02-01T13:00=1"},
		{name: "short year first", text: "time,v\n19/03/09 23:00,1\n19/03/09 23:30,2\n19/03/10 00:00,3\n", want: "v: 2019-03-09T23:00=1 23:30=2 2019-03-10T00:00=3"},
		{name: "order unknown", text: "time,v\n01/02/2024 10:00,1\n01/02/2024 11:00,2\n", says: says("line 2", "--date-order dmy|mdy|ymd")},
		{name: "daily or monthly", text: "date,v\n01/02/2024,1\n01/03/2024,2\n01/04/2024,3\n", says: says("--date-order")},
		{name: "order given", opt: input.Options{DateOrder: "mdy"}, text: "time,v\n01/02/2024 10:00,1\n", want: "v: 2024-01-02T10:00=1"},
		{name: "digits grouped by a spreadsheet", text: "TIMESTAMP;v\n202.403.141.000;1\n", want: "v: 2024-03-14T10:00=1"},
		{name: "digits lost by a spreadsheet", text: "TIMESTAMP,v\n2.02403E+11,1.5\n", says: says(`"2.02403E+11" in column`)},
		{name: "serial days", text: "Date,v\n45365.4166666667,1\n45365.5,2\n", want: "v: 2024-03-14T10:00=1 12:00=2"},
		{name: "serial day and fraction", text: "Date,Time,v\n45365,0.25,1\n45365,0.5,2\n", want: "v: 2024-03-14T06:00=1 12:00=2"},
		{name: "day of year", text: "Year,DOY,Hour_Minute,v\n2024,60,2330,1\n2024,61,0,2\n", want: "v: 2024-02-29T23:30=1 2024-03-01T00:00=2"},
		{name: "elapsed seconds are no date", text: "time,v\n0,1.5\n1,2.5\n", says: says(`line 2: "0" in column "time" is not a date`)},
		{name: "time column named", opt: input.Options{TimeColumn: "sent"}, text: "time,sent,v\n2024-03-14 10:00,2024-03-14 11:00,1\n", want: "v: 2024-03-14T11:00=1"},
		{name: "time column absent", opt: input.Options{TimeColumn: "nope"}, text: "time,v\n2024-03-14 10:00,1\n", says: says(`no column "nope"`)},
	})
}

func TestValues(t *testing.T) {
	check(t, []example{
		{name: "codes are judged per column", says: says("99 is taken for a missing code, and masked in: wave (1)"),
			text: "time,wave,wdir,pressure\n2024-03-14 10:00,1.20,20,1001\n2024-03-14 11:00,99.00,99,999\n2024-03-14 12:00,1.40,35,1002\n",
			want: `wave: 2024-03-14T10:00=1.2 12:00=1.4
			wdir: 2024-03-14T10:00=20 11:00=99 12:00=35
			pressure: 2024-03-14T10:00=1001 11:00=999 12:00=1002`},
		{name: "-99999 among irradiances", text: "time,ghi\n2024-03-14 10:00,999\n2024-03-14 11:00,-99999\n2024-03-14 12:00,870\n",
			want: "ghi: 2024-03-14T10:00=999 12:00=870", says: says("-99999 is taken for a missing code")},
		{name: "-99 dBm is real", text: "time,rssi\n2024-03-14 10:00,-80\n2024-03-14 11:00,-99\n", want: "rssi: 2024-03-14T10:00=-80 11:00=-99"},
		{name: "declared codes", opt: input.Options{Missing: []string{"0", "ERR"}}, text: "time,v\n2024-03-14 10:00,0.0\n2024-03-14 11:00,err\n2024-03-14 12:00,1\n",
			want: "v: 2024-03-14T12:00=1", says: says("left out of: v (2)")},
		{name: "words for nothing", text: "time,v\n2024-03-14 10:00,unavailable\n2024-03-14 11:00,---\n2024-03-14 12:00,NaN\n2024-03-14 13:00,1\n", want: "v: 2024-03-14T13:00=1"},
		{name: "a cell that is no number", text: "time,v,note\n2024-03-14 10:00,1,ok\n2024-03-14 11:00,about 2,ok\n", refused: 1,
			want: "v: 2024-03-14T10:00=1", says: says(`line 3: "about 2" under "v" is not a number`, "not sensors: note")},
		{name: "decimal commas in Latin-1", text: "Zeit;W\xe4rme (\xb0C);Druck\n14.03.2024 10:00;-3,5;1.013,2\n14.03.2024 11:00;,5;1.014\n",
			want: "Wärme (°C) [°C]: 2024-03-14T10:00=-3.5 11:00=0.5\nDruck: 2024-03-14T10:00=1013.2 11:00=1014"},
		{name: "thousands", text: "time,lux\n2024-03-14 10:00,850\n2024-03-14 11:00,\"1,200\"\n", want: "lux: 2024-03-14T10:00=850 11:00=1200"},
		{name: "decimal commas between commas", text: "time,v\n2024-03-14 10:00,21,5\n2024-03-14 11:00,22,5\n", says: says("line 2", "decimal mark")},
		{name: "compass letters, but not flags", text: "time,wind,v,f\n2024-03-14 10:00,NNE,1,E\n2024-03-14 11:00,West,2,E\n2024-03-14 12:00,Calm,3,S\n",
			want: "wind [degree]: 2024-03-14T10:00=22.5 11:00=270\nv: 2024-03-14T10:00=1 11:00=2 12:00=3"},
		{name: "units in the cells", text: "time,Temperature,Humidity\n2024-03-14 10:00,75.9 °F,69 %\n2024-03-14 11:00,76 °F,--\n",
			want: "Temperature [°F]: 2024-03-14T10:00=75.9 11:00=76\nHumidity [%]: 2024-03-14T10:00=69"},
		{name: "row numbers and flags", text: ",time,No,NO,v_flag\n0,2024-03-14 10:00,7,7,0\n1,2024-03-14 11:00,8,3,1\n2,2024-03-14 12:00,9,4,0\n",
			want: "NO: 2024-03-14T10:00=7 11:00=3 12:00=4"},
		{name: "a position is a stream only if it moves", text: "time,lat,lon,v\n2024-03-14 10:00,50.5,8.25,1\n2024-03-14 11:00,50.5,8.5,2\n",
			want: "lon: 2024-03-14T10:00=8.25 11:00=8.5\nv: 2024-03-14T10:00=1 11:00=2", says: says("station  50.5 8.25.")},
	})
}

func TestShapes(t *testing.T) {
	const two = "v: 2024-03-14T10:00=1 11:00=2"
	check(t, []example{
		{name: "title, details and total", want: two, says: says("summary row"),
			text: "Report,\nExported,2024-05-01\nRows,2\n,\ntime,v\n2024-03-14 10:00,1\n,\n2024-03-14 11:00,2\nTotal,3\n"},
		{name: "old Mac line ends", text: "time,v\r2024-03-14 10:00,1\r2024-03-14 11:00,2\r", want: two},
		{name: "code fence", text: "```csv\ntime,v\n2024-03-14 10:00,1\n2024-03-14 11:00,2\n```\n", want: two},
		{name: "header repeated", text: "time,v\n2024-03-14 10:00,1\ntime,v\n2024-03-14 11:00,2\n", want: two},
		{name: "header changed", text: "time,v\n2024-03-14 10:00,1\n\nw,time,v\n5,2024-03-14 11:00,2\n", want: two + "\nw: 2024-03-14T11:00=5"},
		{name: "unnamed index", text: ",v\n2024-03-14 10:00,1\n2024-03-14 11:00,2\n", want: two},
		{name: "row names without a heading", text: "\"time\",\"v\"\n\"1\",2024-03-14 10:00,1\n\"2\",2024-03-14 11:00,2\n", want: two},
		{name: "foreign headings", text: "Aika;v\n14.3.2024 10.00;1\n14.3.2024 11.00;2\n", want: two},
		{name: "no header", text: "2024-03-14 10:00,1\n2024-03-14 11:00,2\n", want: "column 2: 2024-03-14T10:00=1 11:00=2"},
		{name: "numbers for headings", text: "time,0.5,1\n2024-03-14 10:00,7,8\n", want: "0.5: 2024-03-14T10:00=7\n1: 2024-03-14T10:00=8"},
		{name: "same heading twice", text: "time,t1,t1\n2024-03-14 10:00,7,8\n", want: "t1: 2024-03-14T10:00=7\nt1 (2): 2024-03-14T10:00=8"},
		{name: "groups over headings", text: ",North,,South,\ntime,T,RH,T,RH\n2024-03-14 10:00,1,2,3,4\n",
			want: "North T: 2024-03-14T10:00=1\nNorth RH: 2024-03-14T10:00=2\nSouth T: 2024-03-14T10:00=3\nSouth RH: 2024-03-14T10:00=4"},
		{name: "line break in a cell", text: "time,v\n2024-03-14 10:00,\"1\r\n\"\n2024-03-14 11:00,2\n", want: two},
		{name: "an open quote swallows nothing", want: two,
			text: "\"time\",\"v\"\n\"2024-03-14 10:00\",1\n\"2024-03-1\n\"2024-03-14 11:00\",2\n"},
		{name: "overlong row", refused: 1, says: says("line 4: the row has 3 cells"), want: two + " 13:00=4 14:00=5",
			text: "time,v\n2024-03-14 10:00,1\n2024-03-14 11:00,2\n2024-03-14 12:00,3,7\n2024-03-14 13:00,4\n2024-03-14 14:00,5\n"},
		{name: "one heading over date and time", text: "timestamp v\n2024-03-14 10:00 1\n2024-03-14 11:00 2\n", want: two},
		{name: "aligned with gaps", text: "date       time      a     b\n2024-03-14 10:00   1.0   5.0\n2024-03-14 11:00         6.0\n2024-03-14 12:00   3.0   7.0\n",
			want: "a: 2024-03-14T10:00=1 12:00=3\nb: 2024-03-14T10:00=5 11:00=6 12:00=7"},
		{name: "long, with units", text: "site,time,parameter,value,unit\nA,2024-03-14 10:00,no2,1,ppb\nA,2024-03-14 10:00,o3,2,ppb\nB,2024-03-14 10:00,no2,3,µg/m³\n",
			want: "A/no2 [ppb]: 2024-03-14T10:00=1\nA/o3 [ppb]: 2024-03-14T10:00=2\nB/no2 [µg/m³]: 2024-03-14T10:00=3"},
		{name: "long, under any heading", text: "time,tree,sap\n2024-03-14 10:00,oak,1\n2024-03-14 10:00,ash,2\n2024-03-14 11:00,oak,3\n2024-03-14 11:00,ash,4\n",
			want: "oak sap: 2024-03-14T10:00=1 11:00=3\nash sap: 2024-03-14T10:00=2 11:00=4"},
		{name: "depths", text: "time,depth,temp\n2024-03-14 10:00,0.5,9\n2024-03-14 10:00,2,8\n2024-03-14 11:00,0.5,7\n2024-03-14 11:00,2,6\n",
			want: "depth=0.5 temp: 2024-03-14T10:00=9 11:00=7\ndepth=2 temp: 2024-03-14T10:00=8 11:00=6"},
		{name: "two devices at one site", text: "site,device,time,v\nA,x,2024-03-14 10:00,1\nA,y,2024-03-14 10:00,2\nB,z,2024-03-14 10:00,3\n",
			want: "A/v (x): 2024-03-14T10:00=1\nA/v (y): 2024-03-14T10:00=2\nB/v: 2024-03-14T10:00=3"},
		{name: "header only", text: "time,v\n", says: says("line 1: the header has no rows")},
	})
}
