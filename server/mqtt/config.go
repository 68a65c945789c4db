package mqtt

import (
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"strings"
)

// Settings say which broker to subscribe to, and how.
type Settings struct {
	Broker   string   `form:"mqtt" doc:"URL of an MQTT broker to take readings from: mqtt://HOST, mqtts://HOST, ws:// or wss://"`
	Topics   []string `form:"mqtt_topic" doc:"Topic pattern to subscribe to, such as farm/# or farm/{station}/{stream}"`
	Username string   `form:"mqtt_username" doc:"User name at the broker"`
	Password string   `form:"mqtt_password" doc:"Password at the broker; better set as $SENSEGRAPH_MQTT_PASSWORD"`
	CA       string   `form:"mqtt_ca" doc:"PEM file with the authority that signed the broker's certificate (default: the system's)"`
	Cert     string   `form:"mqtt_cert" doc:"PEM file with a client certificate for the broker"`
	Key      string   `form:"mqtt_key" doc:"PEM file with that certificate's private key"`
	ClientID string   `form:"mqtt_client_id" doc:"Name of the session at the broker (default: one kept in the data directory)"`
	Timezone string   `form:"mqtt_timezone" doc:"Zone of the times in MQTT messages that state none"`
}

// brokerURL fills in the scheme's usual port.
func (s Settings) brokerURL() (*url.URL, error) {
	address, err := url.Parse(s.Broker)
	if err != nil || address.Hostname() == "" {
		return nil, errors.New("--mqtt must be a URL such as mqtt://localhost or mqtts://broker.example:8883")
	}
	port, known := map[string]string{"mqtt": "1883", "tcp": "1883", "mqtts": "8883", "ssl": "8883", "tls": "8883", "ws": "80", "wss": "443"}[address.Scheme]
	if !known {
		return nil, fmt.Errorf("--mqtt cannot start with %s://: use mqtt, mqtts, ws or wss", address.Scheme)
	}
	if secure := port == "8883" || port == "443"; !secure && s.CA+s.Cert+s.Key != "" {
		return nil, fmt.Errorf("certificates are given, but %s:// does not use TLS: use mqtts:// or wss://", address.Scheme)
	}
	if address.Port() == "" {
		address.Host = net.JoinHostPort(address.Hostname(), port)
	}
	return address, nil
}

func (s Settings) tlsConfig() (*tls.Config, error) {
	config := &tls.Config{}
	if s.CA != "" {
		pem, err := os.ReadFile(s.CA)
		if err != nil {
			return nil, fmt.Errorf("--mqtt-ca: %w", err)
		}
		if config.RootCAs = x509.NewCertPool(); !config.RootCAs.AppendCertsFromPEM(pem) {
			return nil, fmt.Errorf("--mqtt-ca: %s holds no PEM certificate", s.CA)
		}
	}
	if s.Cert != "" || s.Key != "" {
		cert, err := tls.LoadX509KeyPair(s.Cert, s.Key)
		if err != nil {
			return nil, fmt.Errorf("--mqtt-cert and --mqtt-key: %w", err)
		}
		config.Certificates = []tls.Certificate{cert}
	}
	return config, nil
}

// clientID stays the same across restarts, which is what makes the broker keep messages meanwhile.
func (s Settings) clientID(dir string) (string, error) {
	if s.ClientID != "" {
		return s.ClientID, nil
	}
	path := filepath.Join(dir, "mqtt-client-id")
	kept, err := os.ReadFile(path)
	if id := strings.TrimSpace(string(kept)); id != "" || err != nil && !errors.Is(err, fs.ErrNotExist) {
		return id, err
	}
	id := "sensegraph" + rand.Text()[:13] // every broker takes 23 letters and digits
	return id, os.WriteFile(path, []byte(id+"\n"), 0o600)
}
