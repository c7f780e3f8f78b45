package web

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"io"
	"iter"
	"net"
	"sync"
	"time"

	"github.com/fencesim/fencesim/internal/program/process"
	"github.com/fencesim/fencesim/internal/program/servers"
	"github.com/fencesim/fencesim/sim/spec"
)

const authorityFile = "authority.pem"

// Env is what a process needs in its environment to talk to a server, whose URL is given.
func Env(s *spec.Server, url string) []string {
	env := []string{"SSL_CERT_FILE=" + process.Dir + "/" + authorityFile, "SSL_CERT_DIR=" + process.Dir + "/no-other"}
	if s.System == spec.S3Server {
		env = append(env, "AWS_ENDPOINT_URL_S3="+url, "AWS_REGION=us-east-1", "AWS_EC2_METADATA_DISABLED=true",
			"AWS_ACCESS_KEY_ID=simulated", "AWS_SECRET_ACCESS_KEY=simulated")
	}
	return env
}

// authority signs every server's certificate. It is made anew by each command, and only its processes trust it.
var authority = sync.OnceValues(func() (tls.Certificate, error) {
	return certify(&x509.Certificate{
		Subject:               pkix.Name{CommonName: "fencesim"},
		IsCA:                  true,
		BasicConstraintsValid: true,
		KeyUsage:              x509.KeyUsageCertSign,
	}, nil)
})

// certify makes a key and its certificate, which no skewed clock finds out of date. With no signer it signs itself.
func certify(template *x509.Certificate, signer *tls.Certificate) (tls.Certificate, error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return tls.Certificate{}, err
	}
	template.NotBefore = servers.Epoch.AddDate(-55, 0, 0)
	template.NotAfter = servers.Epoch.AddDate(110, 0, 0)
	if signer == nil {
		signer = &tls.Certificate{Leaf: template, PrivateKey: key}
	}
	der, err := x509.CreateCertificate(rand.Reader, template, signer.Leaf, key.Public(), signer.PrivateKey)
	if err != nil {
		return tls.Certificate{}, err
	}
	leaf, err := x509.ParseCertificate(der)
	return tls.Certificate{Certificate: [][]byte{der}, PrivateKey: key, Leaf: leaf}, err
}

func newTLSConfig(hosts []string) (*tls.Config, error) {
	signer, err := authority()
	if err != nil {
		return nil, err
	}
	template := &x509.Certificate{ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth}}
	for _, host := range hosts {
		template.DNSNames = append(template.DNSNames, host, "*."+host)
		if ip := net.ParseIP(host); ip != nil {
			template.IPAddresses = append(template.IPAddresses, ip)
		}
	}
	certificate, err := certify(template, &signer)
	return &tls.Config{
		Certificates:           []tls.Certificate{certificate},
		NextProtos:             []string{"http/1.1"},
		SessionTicketsDisabled: true,
		Time:                   func() time.Time { return servers.Epoch },
	}, err
}

func (l *listener) Files() map[string][]byte {
	signer, _ := authority() // as start did
	return map[string][]byte{authorityFile: pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: signer.Leaf.Raw})}
}

// session is the server's end of a TLS connection. It reads in a coroutine, which runs only during decrypt.
type session struct {
	// Conn is nil. It stands for the methods that package tls never calls.
	net.Conn
	tls    *tls.Conn
	resume func() (struct{}, bool)
	stop   func()
	yield  func(struct{}) bool
	// received is not yet decrypted, plain has been, and toSend is encrypted.
	received, plain, toSend []byte
}

func newSession(config *tls.Config) *session {
	s := &session{}
	s.tls = tls.Server(s, config)
	s.resume, s.stop = iter.Pull(func(yield func(struct{}) bool) {
		s.yield = yield
		buffer := make([]byte, 16<<10)
		for {
			n, err := s.tls.Read(buffer)
			s.plain = append(s.plain, buffer[:n]...)
			if err != nil {
				return // the client has been sent an alert, if it was at fault
			}
		}
	})
	return s
}

func (s *session) Read(into []byte) (int, error) {
	for len(s.received) == 0 {
		if !s.yield(struct{}{}) {
			return 0, io.EOF
		}
	}
	n := copy(into, s.received)
	s.received = s.received[n:]
	return n, nil
}

func (s *session) Write(data []byte) (int, error) {
	s.toSend = append(s.toSend, data...)
	return len(data), nil
}

func (s *session) decrypt(data []byte) (plain []byte) {
	s.received = append(s.received, data...)
	s.resume()
	plain, s.plain = s.plain, nil
	return plain
}

// encrypt returns what is to be sent: the answers of the handshake, and then data.
func (s *session) encrypt(data []byte) (toSend []byte) {
	if len(data) > 0 {
		_, _ = s.tls.Write(data) // it fails only once the client has gone
	}
	toSend, s.toSend = s.toSend, nil
	return toSend
}
