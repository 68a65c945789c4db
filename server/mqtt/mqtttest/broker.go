// Package mqtttest runs a real MQTT broker for tests.
package mqtttest

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"net"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"testing"
	"time"

	paho "github.com/eclipse/paho.mqtt.golang"

	"github.com/sensegraph/sensegraph/internal/shareddata"
)

// Broker listens on loopback until the test ends.
type Broker struct {
	// URL is the plain listener. TLSURL asks clients for a certificate, and Cert and Key serve for it and as its authority.
	URL, TLSURL, Cert, Key string

	t               testing.TB
	program, config string
	address         string
	process         *exec.Cmd
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Start runs a broker, or skips the test if there is none to run.
func Start(t testing.TB) *Broker {
	t.Helper()
	const name = "mosquitto" //nolint:misspell // the program's name
	program, err := exec.LookPath(name)
	if err != nil {
		if program, err = exec.LookPath("/usr/sbin/" + name); err != nil {
			shareddata.Missing(t, "the program "+name)
		}
	}
	dir := t.TempDir()
	b := &Broker{t: t, program: program, config: filepath.Join(dir, "conf"), Cert: filepath.Join(dir, "cert.pem"), Key: filepath.Join(dir, "key.pem")}
	b.writeCertificate()
	var ports [2]int
	for i := range ports {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		must(t, err)
		ports[i] = listener.Addr().(*net.TCPAddr).Port
		must(t, listener.Close())
	}
	me, err := user.Current()
	must(t, err)
	b.address = fmt.Sprint("127.0.0.1:", ports[0])
	b.URL, b.TLSURL = "mqtt://"+b.address, fmt.Sprint("mqtts://127.0.0.1:", ports[1])
	must(t, os.WriteFile(b.config, fmt.Appendf(nil, `user %s
allow_anonymous true
max_queued_messages 100000
listener %d 127.0.0.1
cafile %[3]s
certfile %[3]s
keyfile %s
require_certificate true
listener %d 127.0.0.1
`, me.Username, ports[1], b.Cert, b.Key, ports[0]), 0o600))
	b.start()
	t.Cleanup(b.stop)
	return b
}

func (b *Broker) writeCertificate() {
	public, private, err := ed25519.GenerateKey(nil)
	must(b.t, err)
	template := &x509.Certificate{
		NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().Add(time.Hour), IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)},
		IsCA: true, BasicConstraintsValid: true, KeyUsage: x509.KeyUsageCertSign | x509.KeyUsageDigitalSignature,
	}
	template.Subject.CommonName = "test broker"
	cert, err := x509.CreateCertificate(rand.Reader, template, template, public, private)
	must(b.t, err)
	key, err := x509.MarshalPKCS8PrivateKey(private)
	must(b.t, err)
	must(b.t, os.WriteFile(b.Cert, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: cert}), 0o600))
	must(b.t, os.WriteFile(b.Key, pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key}), 0o600))
}

func (b *Broker) start() {
	b.process = exec.Command(b.program, "-c", b.config)
	must(b.t, b.process.Start())
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(10 * time.Millisecond) {
		connection, err := net.Dial("tcp", b.address)
		if err == nil || time.Now().After(deadline) {
			must(b.t, err)
			connection.Close()
			return
		}
	}
}

func (b *Broker) stop() { _, _ = b.process.Process.Kill(), b.process.Wait() }

// Restart kills the broker, which forgets every session, and starts it again.
func (b *Broker) Restart() {
	b.stop()
	b.start()
}

// Client is a device's connection to a Broker.
type Client struct {
	paho.Client
	t testing.TB
}

// Connect opens a connection that lasts until the test ends.
func (b *Broker) Connect() *Client {
	c := &Client{paho.NewClient(paho.NewClientOptions().AddBroker(b.URL).SetAutoReconnect(false)), b.t}
	c.wait(c.Connect())
	b.t.Cleanup(func() { c.Disconnect(0) })
	return c
}

func (c *Client) wait(token paho.Token) {
	c.t.Helper()
	token.Wait()
	must(c.t, token.Error())
}

// Send publishes at QoS 1, and returns once the broker has the message.
func (c *Client) Send(topic, payload string) { c.wait(c.Publish(topic, 1, false, payload)) }

// Retain is Send for a message that the broker keeps for later subscribers.
func (c *Client) Retain(topic, payload string) { c.wait(c.Publish(topic, 1, true, payload)) }

// Receive subscribes, and returns the payloads as they come.
func (c *Client) Receive(filter string) <-chan string {
	payloads := make(chan string, 100)
	c.wait(c.Subscribe(filter, 1, func(_ paho.Client, m paho.Message) { payloads <- string(m.Payload()) }))
	return payloads
}
