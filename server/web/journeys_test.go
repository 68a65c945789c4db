package web_test

import (
	"fmt"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

func TestJourneysInABrowser(t *testing.T) {
	s := start(t)
	s.LoadDemo()
	b := browse(t, s)
	for _, journey := range []struct {
		name string
		run  func(browser)
	}{
		{"a stream", examineAStream}, {"the graph", exploreTheGraph}, {"queries", runQueries}, {"review", reviewLabels},
		{"a file", dropAFile}, {"the rest", useTheOtherPages}, {"a narrow screen", fitANarrowScreen},
	} {
		t.Run(journey.name, func(t *testing.T) { journey.run(browser{s, t, b.ctx}) })
	}
}

func dropAFile(b browser) {
	rows := "Date,Time,Temp\n"
	for hour := range 24 {
		rows += fmt.Sprintf("03/04/2024,%02d:00,%d.5\n", hour, 10+hour%9)
	}
	b.visit("/")
	b.upload("shed.csv", rows)
	b.click("button[name=dmy]")
	b.see(".files", "24 readings added")
	b.click(".files a.primary")
	b.see(".streams tbody", "3 Apr 2024")
}

func examineAStream(b browser) {
	b.visit("/streams")
	b.fill("[name=search]", "pressure\r")
	b.until(`location.search.includes("search=pressure")`)
	b.click(".streams tbody a")
	b.see("h1", "air pressure")
	b.until(`document.querySelectorAll("[data-fragment] .chart").length >= 4`)
	b.click(".plot .chart")
	b.do(chromedp.KeyEvent(kb.ArrowRight))
	b.see(".tip", "2013-")
	b.click("[data-overlay]")
	b.see(".plot .legend", "stretched")
	b.drag(".plot .chart", 60, 0)
	b.until(`location.search.includes("from=2013-") && location.search.includes("overlay=")`)
	b.click("[data-mask]")
	b.fill("dialog [name=reason]", "barometer <b>stuck</b>\r")
	b.see(".mask", "barometer <b>stuck</b>")
	b.see(".plot .legend", "Masked")
	b.click(".mask button")
	b.until(`!document.querySelector(".mask")`)
}

func reviewLabels(b browser) {
	b.visit("/review")
	b.fill(".reviews [name=property]", "visibility in")
	b.until(`document.querySelector("#properties [value=visibility_in_air]")`)
	b.do(chromedp.KeyEvent(" air\r"))
	b.see("#toast", "1 stream")
	b.visit("/review")
	b.click(".reviews li:nth-child(1) [name=chosen]")
	b.click(".reviews li:nth-child(2) [name=chosen]")
	b.fill(".bulk [name=property]", "soil_temperature\r")
	b.see("#toast", "2 streams")
	labelled := func() (n int) {
		for _, st := range b.App.Archive.Streams() {
			if st.Label != "" {
				n++
			}
		}
		return n
	}
	before := labelled()
	b.click("#toast [name=undo]")
	b.until(`document.querySelector("#toast").hidden`)
	if before != 3 || labelled() != 1 {
		b.t.Errorf("%d streams were labelled, and %d after undoing; want 3 and 1", before, labelled())
	}
}

func exploreTheGraph(b browser) {
	const nodes = `document.querySelectorAll(".node").length`
	b.visit("/graph?open=EWR/c4")
	b.until(`(window.before = ` + nodes + `) && (window.x = document.querySelector(".node.sensor").dataset.x)`)
	b.drag(".node.sensor circle", 40, 30)
	b.until(`document.querySelector(".node.sensor").dataset.x != window.x`)
	b.click(".node.sensor circle")
	b.click("button[name=expand]")
	b.until(nodes + ` > window.before && new URLSearchParams(location.search).getAll("open").length == 2`)
	b.click(`[name=flip][value="sim:similar"]`)
	b.until(`!document.querySelector(".edge.similar")`)
	b.click(".node.property circle")
	b.click("[data-chosen] a")
	b.see(".triples", "qu:generalQuantityKind")
}

func runQueries(b browser) {
	for lang, mistake := range map[string]string{"sparql": "SELECT *\rWHERE oops {}", "gizmo": "g.V()\r  .all() oops", "graphql": "{\r  oops }"} {
		b.visit("/query?lang=" + lang)
		b.click("[data-example]")
		b.see(".results tbody", "/c")
		b.click(`.results [href="#graph"]`)
		b.see(".results .node", "")
		b.click("[name=curl]")
		b.see(".curl", "Authorization: Bearer $SENSEGRAPH_TOKEN")
		b.fill("textarea", mistake)
		b.click(".console .primary")
		b.see(".results mark", "oops")
	}
}

func useTheOtherPages(b browser) {
	b.visit("/words?a=rain&b=snow")
	b.see(".score b", "0.")
	b.visit("/rdf")
	b.upload("site.ttl", "<urn:site> <urn:name> \"The roof\" .\n")
	b.see("main", "1 new")
	b.visit("/node?iri=urn:site")
	b.see(".triples", "The roof")
	b.visit("/analyzers")
	b.until(`window.old = true`)
	b.click(`[data-api$="/slope/rerun"] button`)
	b.until(`!window.old`)
	b.click("#theme")
	b.visit("/analyzers")
	b.until(`document.documentElement.dataset.theme == "dark"`)
}

func fitANarrowScreen(b browser) {
	b.do(chromedp.EmulateViewport(375, 700))
	for _, path := range append(sections, "/streams/EWR%2Fc3", "/node?iri=cf:air_pressure") {
		b.visit(path)
		if width := evaluate[int](b, "document.documentElement.scrollWidth"); width > 375 {
			b.t.Errorf("%s is %d pixels wide", path, width)
		}
	}
}
