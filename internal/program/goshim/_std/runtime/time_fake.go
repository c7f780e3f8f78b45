// This file takes the place of the runtime's own under the build tag faketime. It speaks the process protocol, and
// gives the rest of the standard library its simulated clocks, randomness and identity.

package runtime

import (
	"internal/stringslite"
	"unsafe"
)

// simulated is a variable, so that no edit leaves code that the compiler calls unreachable.
var simulated = true

const (
	simControl = 3
	// simUptime is added to the monotonic clock, since the runtime takes zero for "never".
	simUptime = 3600e9
	// simGarbage is how far the heap may grow before an idle process collects it.
	simGarbage = 128 << 20
	// simMaxYields is how many calls of Gosched in a row show that the callers are waiting for something.
	simMaxYields = 1000
)

var (
	faketime int64 = simUptime
	simWall  int64

	// The runtime, math/rand and crypto/rand each have a stream, so that a program draws the same numbers however
	// many its toolchain spends on maps.
	simRuntimeStream, simMathStream, simCryptoStream uint64

	simPID              int
	simAddress, simName string

	// simInput has what simrun has sent, from simInputStart to simInputEnd.
	simInput                   [1024]byte
	simInputStart, simInputEnd int

	// simSignalled is set while simReceiver, the goroutine of package os/signal, has a signal to fetch.
	simSignalled bool
	simReceiver  *g
	simCollector *g
	simCollectAt uint64 = simGarbage

	// simYielders have been parked by simYield, and simWoken are those of them that are to run again in this step.
	simYielders, simWoken gQueue
	simYields             int
	// simYieldersRan is set once they have had their turn in this step. They have been waiting since simYieldingSince.
	simYieldersRan   bool
	simYieldingSince int64
)

func init() {
	simWord() // start
	seed := simNumber(simWord())
	simRuntimeStream = simNext(&seed)
	simMathStream = simNext(&seed)
	simCryptoStream = simNext(&seed)
	simPID = int(simNumber(simWord()))
	simAddress = string(simWord())
	simName = string(simWord())
	simAwaitStep()
	go simCollect()
}

// simWord returns the next word from simrun. It is valid until the next call.
func simWord() []byte {
	for {
		for i := simInputStart; i < simInputEnd; i++ {
			if simInput[i] == ' ' || simInput[i] == '\n' {
				word := simInput[simInputStart:i]
				simInputStart = i + 1
				return word
			}
		}
		simInputEnd = copy(simInput[:], simInput[simInputStart:simInputEnd])
		simInputStart = 0
		n := read(simControl, unsafe.Pointer(&simInput[simInputEnd]), int32(len(simInput)-simInputEnd))
		if n > 0 {
			simInputEnd += int(n)
		} else if n != -_EINTR {
			exit(1)
		}
	}
}

func simNumber(digits []byte) (n uint64) {
	for _, digit := range digits {
		n = 10*n + uint64(digit-'0')
	}
	return n
}

// simAwaitStep blocks the whole process until simrun has set its clocks.
func simAwaitStep() {
	for string(simWord()) == "signal" {
		simRaise(uint32(simNumber(simWord())))
	}
	simWall = int64(simNumber(simWord()))
	faketime = simUptime + int64(simNumber(simWord()))
	simYields = 0
	simYieldersRan = false
}

// simIdle is called by the scheduler when no goroutine can run. It returns one to wake, or true once time has passed.
//
//go:yeswritebarrierrec
func simIdle() (*g, bool) {
	if simSignalled && simReceiver != nil {
		return simTake(&simReceiver), false
	}
	if gp := simNextYielder(); gp != nil {
		return gp, false
	}
	if simCollector != nil && gcController.heapLive.Load() > simCollectAt {
		return simTake(&simCollector), false
	}
	var line [32]byte
	var digits [20]byte
	n := copy(line[:], "idle ")
	if next := min(timeSleepUntil(), simYieldersDue()); next == maxWhen {
		n += copy(line[n:], "never")
	} else {
		n += copy(line[n:], itoa(digits[:], uint64(next-simUptime)))
	}
	line[n] = '\n'
	write1(simControl, noescape(unsafe.Pointer(&line[0])), int32(n+1))
	simAwaitStep()
	return nil, true
}

// simYield parks a goroutine that waits by calling Gosched in a loop, since nothing could arrive while it ran. It reports
// whether it has. The runtime's own calls, whose number is chance, are not counted.
//
//go:yeswritebarrierrec
func simYield(caller uintptr) bool {
	if stringslite.HasPrefix(funcname(findfunc(caller)), "runtime.") {
		return false
	}
	simYields++
	if simYields < simMaxYields {
		return false
	}
	simYielders.pushBack(getg())
	gopark(nil, nil, waitReasonZero, traceBlockGeneric, 1)
	return true
}

// simNextYielder gives each parked goroutine one turn in a step, after all else that can run.
func simNextYielder() *g {
	if !simYieldersRan && !simYielders.empty() {
		simYieldersRan = true
		simYields = 0
		simWoken = simYielders
		simYielders = gQueue{}
	}
	return simWoken.pop()
}

// simYieldersDue is when they run again if nothing happens, for they may be watching the clock. The longer they have
// waited, the longer that takes, so that a long wait needs few steps.
func simYieldersDue() int64 {
	if simYielders.empty() {
		simYieldingSince = 0
		return maxWhen
	}
	if simYieldingSince == 0 {
		simYieldingSince = faketime
	}
	return faketime + max(1e6, (faketime-simYieldingSince)/8)
}

func simTake(parked **g) *g {
	gp := *parked
	*parked = nil
	return gp
}

func simPark(slot **g) {
	*slot = getg()
	gopark(nil, nil, waitReasonZero, traceBlockGeneric, 1)
}

// simCollect collects garbage only while every other goroutine waits, so that it cannot change their order.
func simCollect() {
	for {
		simPark(&simCollector)
		GC()
		simCollectAt = 2*gcController.heapLive.Load() + simGarbage
	}
}

// simRaise queues a signal for the program's handler. With none, the process dies of it.
func simRaise(number uint32) {
	if !sigsend(number) && !signal_ignored(number) {
		exit(int32(128 + number))
	}
}

func simAwaitSignal() {
	if !simSignalled {
		simPark(&simReceiver)
	}
	simSignalled = false
}

// simNext is SplitMix64.
//
//go:nosplit
func simNext(state *uint64) uint64 {
	*state += 0x9e3779b97f4a7c15
	z := *state
	z = (z ^ z>>30) * 0xbf58476d1ce4e5b9
	z = (z ^ z>>27) * 0x94d049bb133111eb
	return z ^ z>>31
}

//go:linkname nanotime
//go:nosplit
func nanotime() int64 { return faketime }

//go:linkname time_now time.now
func time_now() (sec int64, nsec int32, mono int64) {
	return simWall / 1e9, int32(simWall % 1e9), faketime
}

//go:nowritebarrierrec
func write(fd uintptr, p unsafe.Pointer, n int32) int32 { return write1(fd, p, n) }

// The rest is for the other packages of the standard library.

func SimMathRandom() uint64 { return simNext(&simMathStream) }
func SimPID() int           { return simPID }
func SimAddress() string    { return simAddress }
func SimHostname() string   { return simName }

func SimCryptoRandom(b []byte) {
	for i := range b {
		b[i] = byte(simNext(&simCryptoStream))
	}
}

// SimSay sends simrun one message.
func SimSay(message string) {
	line := []byte(message + "\n")
	write1(simControl, unsafe.Pointer(&line[0]), int32(len(line)))
}

// SimSignalSelf is kill(2) on the process's own ID.
func SimSignalSelf(number int) {
	if number == 0 {
		return
	}
	simRaise(uint32(number))
	if simSignalled && simReceiver != nil {
		goready(simTake(&simReceiver), 1)
	}
}

// SimUnsupported ends the process, for a cause that reads on from its name.
func SimUnsupported(cause string) {
	stack := make([]byte, 16<<10)
	write1(2, unsafe.Pointer(&stack[0]), int32(Stack(stack, false)))
	SimSay("unsupported " + cause)
	exit(1)
}
