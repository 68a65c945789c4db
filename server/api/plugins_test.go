package api_test

import (
	"encoding/json"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/sensegraph/sensegraph/internal/exampleplugins"
	"github.com/sensegraph/sensegraph/server/api"
	"github.com/sensegraph/sensegraph/server/app"
	"github.com/sensegraph/sensegraph/server/servertest"
)

func TestHTTPRegistersOnlyFromThePluginsFolder(t *testing.T) {
	s, built := servertest.Start(t), exampleplugins.Go(t, "quality")
	folder, name := s.App.Registry.Folder, filepath.Base(built)
	outside := filepath.Join(s.App.Dir, name)
	servertest.Must(t, os.Rename(built, outside))
	naming := func(path string) string {
		body, _ := json.Marshal(api.PluginRequest{Path: path})
		return string(body)
	}
	for _, path := range []string{outside, "../" + name, folder + "/../" + name} {
		if status, text := s.Do("POST", "/api/v1/analyzers", naming(path)); status != http.StatusBadRequest || !strings.Contains(text, "plugins folder") {
			t.Errorf("%s: %d %s", path, status, text)
		}
	}
	for _, body := range []string{"#!/bin/sh\n", "{}", naming("."), naming("absent")} {
		if status, text := s.Do("POST", "/api/v1/analyzers", body); status != http.StatusBadRequest {
			t.Errorf("%q: %d %s", body, status, text)
		}
	}

	servertest.Must(t, os.MkdirAll(folder, 0o700))
	servertest.Must(t, os.Link(outside, filepath.Join(folder, name)))
	var token api.NewToken
	s.JSON("POST", "/api/v1/tokens", `{"name":"writer","scope":"write"}`, &token)
	writer := []string{"Authorization", "Bearer " + token.Secret}
	if status, _ := s.Do("POST", "/api/v1/analyzers", naming(name), writer...); status != http.StatusForbidden {
		t.Errorf("a write token got %d", status)
	}
	var p app.Plugin
	s.JSON("POST", "/api/v1/analyzers", `{"path":"`+name+`","settings":{"flat":"77h"}}`, &p)
	if p.Name != "quality" || len(p.SHA256) != 64 || p.Values["flat"] != "77h" || p.Actions[0].Name != "clean" {
		t.Errorf("registered %+v", p)
	}
	if status, text := s.Do("POST", "/api/v1/analyzers/quality/upgrade", naming(outside)); status != http.StatusBadRequest {
		t.Errorf("an upgrade from outside the folder: %d %s", status, text)
	}
	if _, text := s.Do("GET", "/api/v1/analyzers", "", writer...); !strings.Contains(text, `"quality"`) || strings.Contains(text, "77h") || strings.Contains(text, `"path"`) {
		t.Errorf("a write token is shown %s", text)
	}
	if status, _ := s.Do("DELETE", "/api/v1/analyzers/quality", ""); status != http.StatusNoContent || s.App.Analyzers.Get("quality") != nil {
		t.Errorf("removal gave %d", status)
	}
}
