package input_test

import (
	"strings"
	"testing"
	"time"

	"github.com/sensegraph/sensegraph/server/input"
)

var live = input.Options{Received: time.Date(2024, 3, 14, 10, 0, 0, 0, time.UTC)}

func TestSenML(t *testing.T) {
	check(t, []example{
		{name: "relative without a base time", opt: live, text: `[{"n":"a","t":-5,"v":1},{"n":"a","v":2},{"n":"a","t":60,"v":3}]`,
			want: "a: 2024-03-14T09:59:55=1 10:00=2 10:01=3", says: says("count from now")},
		{name: "relative with a small base time", opt: live, text: `[{"bt":-60,"n":"a","t":-5,"v":1},{"n":"a","t":60,"v":3}]`, want: "a: 2024-03-14T09:58:55=1 10:00=3"},
		{name: "absolute", text: `[{"bn":"dev:1:","bt":1.6e9,"bu":"Cel","bv":20,"n":"a","t":-5,"v":1},{"n":"a","t":0.001,"v":2},{"n":"a","t":60,"v":3},
			{"n":"open","vb":true,"u":"/"},{"n":"label","vs":"x"},{"bn":"dev:2:","bs":10,"n":"e","u":"W","s":5},{"n":"e","u":"W","t":1,"v":0,"s":6}]`,
			want: `dev:1/a [Cel]: 2020-09-13T12:26:35=21 12:26:40.001=22 12:27:40=23
			dev:1/open [/]: 2020-09-13T12:26:40=1
			dev:2/e sum [W s]: 2020-09-13T12:26:40=15 12:26:41=16
			dev:2/e [W]: 2020-09-13T12:26:41=20`},
		{name: "n and v beside a time are no SenML", text: `{"time":"2024-03-14T10:00:00Z","n":12,"v":3.5}`, want: "n: 2024-03-14T10:00=12\nv: 2024-03-14T10:00=3.5"},
		{name: "one name, two units", text: `[{"bt":1600000000,"n":"a","u":"V","v":1},{"n":"a","u":"A","v":2}]`,
			want: "a (V) [V]: 2020-09-13T12:26:40=1\na (A) [A]: 2020-09-13T12:26:40=2"},
		{name: "a pack a line", text: "[{\"bn\":\"x/\",\"bt\":1600000000,\"n\":\"a\",\"v\":1}]\n[{\"n\":\"a\",\"t\":1600000000,\"v\":2}]\n",
			want: "x/a: 2020-09-13T12:26:40=1\na: 2020-09-13T12:26:40=2"},
		{name: "bad value", text: "[{\"bt\":1600000000,\"n\":\"a\",\"v\":1},\n{\"n\":\"a\",\n\"v\":\"x\"}]", refused: 1, want: "a: 2020-09-13T12:26:40=1", says: says("line 2: v is")},
		{name: "must understand", text: `[{"n":"a","v":1,"x_":2}]`, says: says(`"x_" must be understood`)},
		{name: "newer version", text: `[{"bver":11,"n":"a","v":1}]`, says: says("version 11")},
	})
}

func TestJSON(t *testing.T) {
	check(t, []example{
		{name: "ThingSpeak", says: says("station Shed 50.5 8.", "field1 is Depth (cm)"), want: "77/field1 [cm]: 2024-03-14T10:00=9.5\n77/field2: 2024-03-14T11:00=4",
			text: `{"channel":{"id":77,"name":"Shed","latitude":"50.5","longitude":"8","field1":"Depth (cm)","created_at":"2020-01-01T00:00:00Z"},"feeds":[
			{"created_at":"2024-03-14T10:00:00Z","entry_id":1,"field1":"9.5\r\n","field2":null},{"created_at":"2024-03-14T11:00:00Z","entry_id":2,"field1":"nan","field2":"4"}]}`},
		{name: "lines, one of them damaged", refused: 1, says: says("line 2: the line is not valid JSON"),
			text: "{\"ts\":1710410400000,\"device\":\"d1\",\"air\":{\"t\":1.5}}\n{\"ts\":17104\n\n{\"device\":\"d1\",\"ts\":1710414000000,\"air\":{\"t\":2},\"on\":true}\n",
			want: "d1/air.t: 2024-03-14T10:00=1.5 11:00=2\nd1/on: 2024-03-14T11:00=1"},
		{name: "NaN for a gap", text: "// log\n{\"ts\":1710410400,\"a\": NaN,\"b\":2}\n", want: "b: 2024-03-14T10:00=2"},
		{name: "long records in an envelope", want: "roof/rain [mm]: 2024-03-14T10:00=0.2",
			text: `{"station":"roof","count":1,"tags":["a"],"readings":[{"time":"2024-03-14T10:00:00Z","name":"rain","value":0.2,"unit":"mm"}]}`},
		{name: "a live object needs no time", opt: live, text: `{"station":"roof","t":21.5,"rh":40}`, want: "roof/t: 2024-03-14T10:00=21.5\nroof/rh: 2024-03-14T10:00=40"},
		{name: "an array of something else", want: "main.temp: 2024-03-14T10:00=4",
			text: `{"weather":[{"id":800,"sky":"clear"}],"main":{"temp":4},"dt":1710410400}`},
		{name: "a live object without numbers", opt: live, text: `{"values":[1,2]}`, says: says("no numbers")},
		{name: "too many keys", opt: live, text: "{" + strings.Repeat(`"a":1,`, 10_001) + `"b":1}`, says: says("more than 10000 columns")},
		{name: "a live object with a bad time", opt: live, text: `{"time":"yesterday","v":1}`, says: says(`"yesterday" under "time" is not a date`)},
		{name: "a file's object does", text: `{"name":"package","size":3}`, says: says("no sensor readings")},
		{name: "cut short", text: "[\n{\"time\":\"2024-03-14T10:00:00Z\",\"v\":1},\n{\"time\"", says: says("cut short")},
		{name: "too deep", text: `[{"a":` + strings.Repeat("[", 100) + strings.Repeat("]", 100) + "}]", says: says("nested more than")},
		{name: "too long", text: `[{"a":"` + strings.Repeat("x", 5<<20) + `"}]`, says: says("longer than 4 MiB")},
	})
}

func TestLineProtocol(t *testing.T) {
	seconds := live
	seconds.LineProtocol, seconds.Precision = true, time.Second
	check(t, []example{
		{name: "types, escapes and tag order", text: "# note\nair,z=1,a=b\\ c t=1.5,n=3i,u=4u,ok=T,s=\"x, \\\"y\\\" z=1\",my\\ f=-2e1 1710410400000000001\r\n" +
			"air,a=b\\ c,z=1 t=2 1710414000000000000\n",
			want: `air,a=b c,z=1/t: 2024-03-14T10:00:00.000000001=1.5 11:00=2
			air,a=b c,z=1/n: 2024-03-14T10:00:00.000000001=3
			air,a=b c,z=1/u: 2024-03-14T10:00:00.000000001=4
			air,a=b c,z=1/ok: 2024-03-14T10:00:00.000000001=1
			air,a=b c,z=1/my f: 2024-03-14T10:00:00.000000001=-20`},
		{name: "seconds by their size", text: "m v=1 1710410400\n", want: "m/v: 2024-03-14T10:00=1"},
		{name: "precision", opt: seconds, text: "m v=1 60\nm v=2\n", want: "m/v: 1970-01-01T00:01=1 2024-03-14T10:00=2"},
		{name: "string over two lines", opt: seconds, text: "m s=\"a\nb\",v=1 60\n", want: "m/v: 1970-01-01T00:01=1"},
		{name: "bad lines are refused whole", opt: seconds, refused: 5, want: "m/v: 1970-01-01T00:00:05=5",
			text: "m v=1,w=x 1\nm v=NaN 2\nm,t v=3 3\nm v=4 99999999999999\nm v=5 5\nm\n",
			says: says(`line 1: "x" in field "w"`, "line 2:", "line 3:", "line 4:", "line 6:")},
		{name: "a file's line needs a time", opt: input.Options{Name: "a.lp"}, text: "m v=1\n", says: says("a.lp", "line 1: the line has no timestamp")},
	})
}

func TestRecords(t *testing.T) {
	for name, text := range map[string]string{
		"plain":      "word1,word2\nsun,\"rain, hail\"\n",
		"dressed up": "\ufeffMy pairs;\r\n;\r\nWord 2 ;WORD1;\r\n\r\n rain, hail ;sun;\r\n;;\r\n",
		"tabs":       "```\nword1\tword2\nsun\train, hail\n```",
	} {
		records, err := input.Records(strings.NewReader(text), "word1", "word2")
		if err != nil || len(records) != 1 || records[0].Get("word1") != "sun" || records[0].Get("word2") != "rain, hail" || records[0].Get("x") != "" {
			t.Errorf("%s: got %+v, %v", name, records, err)
		}
	}
	_, err := input.Records(strings.NewReader("Title\nword1,other\na,b\n"), "word1", "word2")
	if err == nil || err.Error() != "line 2: the header has no column word2" {
		t.Errorf("got %v", err)
	}
}
