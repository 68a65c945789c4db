//go:build unix

package cli

import (
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/sensegraph/sensegraph/server/api"
	"github.com/sensegraph/sensegraph/server/app"
	"github.com/sensegraph/sensegraph/server/servertest"
)

func statusOf(t *testing.T, client *http.Client, url, token string) int {
	t.Helper()
	req, _ := http.NewRequest("GET", url, nil)
	req.Header.Set("Authorization", "Bearer "+token)
	reply, err := client.Do(req)
	servertest.Must(t, err)
	reply.Body.Close()
	return reply.StatusCode
}

func TestTheFirstStartMakesAPrivateTokenAndOthersCanBeIssued(t *testing.T) {
	t.Setenv("SENSEGRAPH_TOKEN", "")
	data := t.TempDir()
	url := startServer(t, "serve", "--data", data).URL + "/api/v1/streams"
	token, err := os.ReadFile(filepath.Join(data, tokenFile))
	servertest.Must(t, err)
	if info, _ := os.Stat(filepath.Join(data, tokenFile)); info.Mode().Perm() != 0o600 {
		t.Errorf("the token file has mode %v", info.Mode())
	}
	guest := runJSON[api.NewToken](t, "token", "create", "guest", "--data", data)[0]
	for secret, want := range map[string]int{"": 401, strings.TrimSpace(string(token)): 200, guest.Secret: 200} {
		if got := statusOf(t, http.DefaultClient, url, secret); got != want {
			t.Errorf("token %q: %d, want %d", secret, got, want)
		}
	}
	if run(t, "token", "revoke", guest.ID, "--data", data); statusOf(t, http.DefaultClient, url, guest.Secret) != 401 {
		t.Error("a revoked token works")
	}
	refused(t, "in use", "serve", "--data", data, "--listen", "127.0.0.1:0")
}

func TestAFlagBeatsTheEnvironmentWhichBeatsTheFile(t *testing.T) {
	config := tempFile(t, "config.yaml", "public-read: true\nlog_json: true\nlisten: 127.0.0.1:1\n")
	for env, want := range map[string]int{"": 200, "false": 401} {
		t.Setenv("SENSEGRAPH_PUBLIC_READ", env)
		server := startServer(t, "serve", "--data", t.TempDir(), "--config", config)
		if got := statusOf(t, http.DefaultClient, server.URL+"/api/v1/streams", ""); got != want || !strings.Contains(server.Output(), `"msg":"serving"`) {
			t.Errorf("with $SENSEGRAPH_PUBLIC_READ=%s: %d, want %d, after\n%s", env, got, want, server.Output())
		}
	}
	refused(t, `unknown setting "lisen"`, "streams", "list", "--config", tempFile(t, "config.yaml", "lisen: x\n"))
}

func TestServingOverTLS(t *testing.T) {
	// The test server lends its certificate, and a client that trusts it.
	lender := httptest.NewTLSServer(nil)
	defer lender.Close()
	key, err := x509.MarshalPKCS8PrivateKey(lender.TLS.Certificates[0].PrivateKey)
	servertest.Must(t, err)
	server := startServer(t, "serve", "--data", t.TempDir(),
		"--tls-cert", tempFile(t, "cert.pem", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: lender.Certificate().Raw}))),
		"--tls-key", tempFile(t, "key.pem", string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key}))))
	if got := statusOf(t, lender.Client(), server.URL+"/healthz", ""); got != 200 || !strings.HasPrefix(server.URL, "https:") {
		t.Errorf("%s answers %d", server.URL, got)
	}
}

func TestStoppingLetsAnUploadFinish(t *testing.T) {
	data := t.TempDir()
	server := startServer(t, "serve", "--data", data)
	body, rows := io.Pipe()
	req, _ := http.NewRequest("POST", server.URL+"/api/v1/ingest?file=slow.csv", body)
	req.Header.Set("Authorization", "Bearer "+servertest.Token)
	// The client sends no body until the handler has begun to read it.
	req.Header.Set("Expect", "100-continue")
	go func() {
		fmt.Fprint(rows, "time,a\n2024-01-01T00:00:00Z,1\n")
		_ = server.Process.Signal(syscall.SIGTERM)
		for reply, err := http.Get(server.URL + "/healthz"); err == nil; reply, err = http.Get(server.URL + "/healthz") {
			reply.Body.Close()
		}
		fmt.Fprint(rows, "2024-01-01T01:00:00Z,2\n")
		rows.Close()
	}()
	reply, err := (&http.Transport{ExpectContinueTimeout: patience}).RoundTrip(req)
	servertest.Must(t, err)
	reply.Body.Close()
	servertest.Must(t, server.Wait())
	if streams := runJSON[app.Stream](t, "streams", "list", "--data", data); reply.StatusCode != 200 || len(streams) != 1 || streams[0].Points != 2 {
		t.Errorf("status %d, and stored: %+v", reply.StatusCode, streams)
	}
}
