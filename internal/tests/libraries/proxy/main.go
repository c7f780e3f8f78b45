// Command proxy carries TCP connections in real time, for the scripts that confirm a library's bug. It can hold a
// request or a reply back. To cut a client off, stop its proxy with SIGSTOP.
package main

import (
	"bytes"
	"flag"
	"fmt"
	"io"
	"log"
	"net"
	"sync/atomic"
	"time"
)

func main() {
	var h holder
	to := flag.String("to", "", "the server's `address`")
	flag.StringVar(&h.text, "hold", "", "hold back the first request or reply that has this `text`")
	flag.DurationVar(&h.length, "for", 0, "how long to hold it")
	flag.Parse()
	log.SetFlags(0)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(listener.Addr())
	for {
		client, err := listener.Accept()
		if err != nil {
			log.Fatal(err)
		}
		go carry(client, *to, &h)
	}
}

type holder struct {
	text   string
	length time.Duration
	isDone atomic.Bool
}

func (h *holder) pass(kind string, message []byte) {
	if h.text != "" && bytes.Contains(message, []byte(h.text)) && h.isDone.CompareAndSwap(false, true) {
		log.Printf("holds a %s with %q", kind, h.text)
		time.Sleep(h.length)
		log.Println("delivers that", kind)
	}
}

// carry delivers what a client has sent even if it has since closed, as a network does.
func carry(client net.Conn, to string, h *holder) {
	defer client.Close()
	server, err := net.Dial("tcp", to)
	if err != nil {
		log.Println(err)
		return
	}
	defer server.Close()
	go func() {
		h.copy("reply", client, server)
		client.Close()
	}()
	h.copy("request", server, client)
}

func (h *holder) copy(kind string, to io.Writer, from io.Reader) {
	buffer := make([]byte, 64<<10)
	for {
		n, err := from.Read(buffer)
		if err != nil {
			return
		}
		h.pass(kind, buffer[:n])
		if _, err := to.Write(buffer[:n]); err != nil {
			return
		}
	}
}
