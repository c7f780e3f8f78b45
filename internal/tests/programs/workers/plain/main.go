// A program with no library, which does the one thing that its argument names.
package main

import (
	"context"
	cryptorand "crypto/rand"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"net/http"
	"os"
	"os/exec"
	"os/signal"
	"runtime"
	"strings"
	"syscall"
	"time"
)

var behaviours = map[string]func(){
	"spin": func() {
		for deadline := time.Now().Add(time.Second); time.Now().Before(deadline); { // spins
			runtime.KeepAlive(deadline)
		}
	},
	"fork": func() { fmt.Println(exec.Command("/bin/true").Run()) },
	"flood": func() {
		for {
			fmt.Println(strings.Repeat("x", 1<<20))
		}
	},
	"poll": func() {
		for {
			time.Sleep(time.Microsecond)
		}
	},
	// It waits for a goroutine, and then for the clock, by yielding.
	"yield": func() {
		start := time.Now()
		woken := make(chan bool, 1)
		time.AfterFunc(time.Minute, func() { woken <- true })
		for len(woken) == 0 {
			runtime.Gosched()
		}
		fmt.Println("woken after", time.Since(start))
		for time.Since(start) < 2*time.Minute {
			runtime.Gosched()
		}
		fmt.Println("in time:", time.Since(start) < 2*time.Minute*9/8)
	},
	"fail": func() { panic("no configuration") },
	"dial": func() {
		_, err := net.Dial("tcp", os.Args[2])
		fmt.Println(err)
	},
	// The program asks the kernel itself, as C code would.
	"bypass": func() {
		var port int
		_, _ = fmt.Sscan(os.Args[2], &port)
		socket, _ := syscall.Socket(syscall.AF_INET, syscall.SOCK_STREAM, 0)
		fmt.Println(syscall.Connect(socket, &syscall.SockaddrInet4{Addr: [4]byte{127, 0, 0, 1}, Port: port}))
	},
	"threads": func() {
		runtime.LockOSThread()
		time.Sleep(time.Second)
		threads, _ := runtime.ThreadCreateProfile(nil)
		fmt.Println("threads:", threads)
	},
	"chance": func() {
		first, second := make(chan int, 1), make(chan int, 1)
		var order []string
		for key := range map[string]bool{"a": true, "b": true, "c": true, "d": true, "e": true} {
			first <- 1
			second <- 2
			select {
			case <-first:
				order = append(order, key+fmt.Sprint(<-second))
			case <-second:
				order = append(order, key+fmt.Sprint(<-first))
			}
		}
		host, _ := os.Hostname()
		fmt.Println(order, cryptorand.Text(), host, os.Getpid())
		fmt.Println("drew", rand.N(1000))
	},
	// What it sends depends on the real clock, through a file.
	"unrepeatable": func() {
		uptime, _ := os.ReadFile("/proc/self/stat")
		call("/work?" + strings.Fields(string(uptime))[0])
	},
	"clocks": func() {
		start := time.Now()
		for range 3 {
			time.Sleep(10 * time.Second)
			now := time.Now()
			fmt.Println("wall", now.Round(0).Sub(start.Round(0)).Round(time.Second), "monotonic", now.Sub(start).Round(time.Second))
		}
	},
	"signals": func() {
		ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM)
		defer stop()
		for ctx.Err() == nil {
			time.Sleep(7 * time.Second)
		}
		fmt.Println("stopping")
	},
	"garbage": func() {
		var memory runtime.MemStats
		for range 100 {
			runtime.KeepAlive(make([]byte, 16<<20))
			time.Sleep(time.Second)
		}
		runtime.ReadMemStats(&memory)
		fmt.Println("small heap:", memory.HeapSys < 400<<20)
	},
	"model": func() { fmt.Println("the model says", call("/work")) },
	"lock": func() {
		for range 2 {
			for call("/acquire") != "yes" {
				time.Sleep(time.Second)
			}
			fmt.Println("level=info msg=working on order 7")
			time.Sleep(2 * time.Second)
			fmt.Println("level=info msg=done with order 7 in 2s")
			call("/release")
			time.Sleep(1500 * time.Millisecond)
		}
	},
	// A lock service that keeps its lock in memory alone.
	"serve": func() {
		held := false
		http.HandleFunc("/acquire", func(w http.ResponseWriter, _ *http.Request) {
			if !held {
				held = true
				_, _ = io.WriteString(w, "yes")
			}
		})
		http.HandleFunc("/release", func(http.ResponseWriter, *http.Request) { held = false })
		http.HandleFunc("/held", func(w http.ResponseWriter, _ *http.Request) { _, _ = fmt.Fprint(w, held) })
		fmt.Println(http.ListenAndServe(":8080", nil))
	},
}

func call(path string) string {
	response, err := http.Post(os.Getenv("URL")+path, "", nil)
	if err != nil {
		return err.Error()
	}
	defer response.Body.Close()
	body, _ := io.ReadAll(response.Body)
	return strings.TrimSpace(string(body))
}

func main() { behaviours[os.Args[1]]() }
