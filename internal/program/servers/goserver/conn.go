package goserver

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"iter"
	"path"
	"regexp"
	"slices"

	"golang.org/x/net/http2/hpack"
	"google.golang.org/protobuf/encoding/protowire"

	"github.com/fencesim/fencesim/internal/program/process"
	"github.com/fencesim/fencesim/internal/program/servers"
)

// conn carries bytes between a client and the server. It reads them only to tell where requests end, and to name them.
type conn struct {
	server *Server
	client servers.Client
	end    process.Conn
	// spoke is set once the client has.
	spoke bool
	// awaited has the requests that have a name and no answer yet, the oldest first.
	awaited []awaited

	// The rest is for HTTP/2, and so for gRPC. headers is nil on any other connection.
	headers *hpack.Decoder
	// methods has the name of each open stream, and streams the stream of each request that has not arrived.
	methods map[uint32]string
	streams map[*servers.Request]uint32
	// fromClient and fromServer have the bytes of frames that are not whole.
	fromClient, fromServer []byte
}

type awaited struct {
	request *servers.Request
	stream  uint32
}

// Open implements [servers.Server].
func (s *Server) Open(client servers.Client) (servers.Conn, error) {
	end, err := s.dial()
	if errors.Is(err, process.ErrRefused) { // it is still starting after a failure
		client.Close()
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	c := &conn{server: s, client: client, end: end}
	s.conns[end] = c
	return c, s.step(nil)
}

func (s *Server) dial() (process.Conn, error) {
	if s.process == nil {
		return nil, process.ErrRefused
	}
	return s.process.Dial(s.port, clientAddress)
}

func (c *conn) Close() error {
	if c.server.process == nil {
		return nil
	}
	delete(c.server.conns, c.end)
	c.end.Reset()
	return c.server.step(nil)
}

func (c *conn) Serve(r *servers.Request) error {
	if r.Operation != "" {
		c.awaited = append(c.awaited, awaited{r, c.streams[r]})
	}
	delete(c.streams, r)
	c.end.Write(r.Data)
	return c.server.step(r)
}

const (
	preface = "PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n"
	// These are types and flags of the frames of HTTP/2.
	dataFrame, headersFrame, continuationFrame = 0, 1, 9
	endStream, padded, hasPriority             = 0x1, 0x8, 0x20
	frameHeaderSize                            = 9
)

var requestLine = regexp.MustCompile(`^[A-Z]+ /[\w./-]*`)

func (c *conn) Split(data []byte) (requests []*servers.Request, err error) {
	c.spoke = true
	if rest, ok := bytes.CutPrefix(data, []byte(preface)); ok && c.headers == nil {
		c.headers = hpack.NewDecoder(4096, nil)
		c.methods = map[uint32]string{}
		c.streams = map[*servers.Request]uint32{}
		requests = append(requests, &servers.Request{Data: []byte(preface)})
		data = rest
	}
	if c.headers == nil {
		operation := "request"
		if line := requestLine.Find(data); line != nil {
			operation = string(line)
		}
		return []*servers.Request{{Operation: operation, Data: data}}, nil
	}
	c.fromClient = append(c.fromClient, data...)
	for f := range frames(&c.fromClient) {
		request := &servers.Request{Data: f}
		if f.kind() == headersFrame || f.kind() == continuationFrame {
			c.readMethod(f)
		}
		ends := f[4]&endStream != 0
		if f.kind() == dataFrame && len(f) > frameHeaderSize || f.kind() == headersFrame && ends {
			request.Operation = c.methods[f.stream()]
			request.Shape = shapeOf(f)
			c.streams[request] = f.stream()
		}
		if f.kind() <= headersFrame && ends {
			delete(c.methods, f.stream())
		}
		requests = append(requests, request)
	}
	return requests, nil
}

// readMethod notes the last part of a stream's path, which in gRPC is the method.
func (c *conn) readMethod(f frame) {
	block := f[frameHeaderSize:]
	if f.kind() == headersFrame && f[4]&padded != 0 && len(block) > int(block[0]) {
		block = block[1 : len(block)-int(block[0])]
	}
	if f.kind() == headersFrame && f[4]&hasPriority != 0 {
		block = block[min(5, len(block)):]
	}
	c.headers.SetEmitFunc(func(field hpack.HeaderField) {
		if field.Name == ":path" {
			c.methods[f.stream()] = path.Base(field.Value)
		}
	})
	_, _ = c.headers.Write(block) // the server will refuse what cannot be read
}

// shapeOf lists the fields of a frame's gRPC message, which tells one kind of transaction from another. With each goes its
// first byte, which in a nested message names a field in turn.
func shapeOf(f frame) (shape string) {
	const messageHeaderSize = 5
	message := f[min(frameHeaderSize+messageHeaderSize, len(f)):]
	for len(message) > 0 {
		number, kind, size := protowire.ConsumeField(message)
		if size < 0 {
			break
		}
		shape += fmt.Sprint(" ", number)
		if value, _ := protowire.ConsumeBytes(message[protowire.SizeTag(number):]); kind == protowire.BytesType && len(value) > 2 {
			if isNested := int(value[1]) <= len(value)-2 && value[0] < ' '; isNested {
				shape += fmt.Sprint(".", value[0])
			}
		}
		message = message[size:]
	}
	return shape
}

// frame is a whole frame of HTTP/2.
type frame []byte

func (f frame) kind() byte     { return f[3] }
func (f frame) stream() uint32 { return binary.BigEndian.Uint32(f[5:]) }

// frames takes each whole frame from the start of a buffer.
func frames(buffer *[]byte) iter.Seq[frame] {
	return func(yield func(frame) bool) {
		for len(*buffer) >= frameHeaderSize {
			size := frameHeaderSize + int(binary.BigEndian.Uint32(*buffer)>>8)
			if len(*buffer) < size {
				return
			}
			f := frame((*buffer)[:size:size])
			*buffer = (*buffer)[size:]
			if !yield(f) {
				return
			}
		}
	}
}

// passOn sends the client what the server has written.
func (c *conn) passOn(sent process.Sent) {
	switch {
	case len(sent.Data) == 0:
	case !c.spoke: // a greeting, which in HTTP/2 is whole frames
		c.client.Send(servers.Upkeep, sent.Data)
	case c.headers == nil:
		c.client.Send(c.answer(0), sent.Data)
	default:
		c.fromServer = append(c.fromServer, sent.Data...)
		for f := range frames(&c.fromServer) {
			to := servers.Upkeep
			if f.kind() == dataFrame || f.kind() == headersFrame && f[4]&endStream != 0 && c.awaits(f.stream()) >= 0 {
				to = c.answer(f.stream())
			}
			c.client.Send(to, f)
		}
	}
	if sent.Closed {
		delete(c.server.conns, c.end)
		c.end.CloseWrite()
		c.client.Close()
	}
}

func (c *conn) awaits(stream uint32) int {
	return slices.IndexFunc(c.awaited, func(a awaited) bool { return a.stream == stream })
}

// answer takes the oldest request on a stream that has no answer. It is nil if there is none.
func (c *conn) answer(stream uint32) *servers.Request {
	i := c.awaits(stream)
	if i < 0 {
		return nil
	}
	request := c.awaited[i].request
	c.awaited = slices.Delete(c.awaited, i, i+1)
	return request
}
