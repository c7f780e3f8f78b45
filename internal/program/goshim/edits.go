package goshim

// An edit changes one place in a file of the standard library. Its anchor must occur there exactly once, so that a
// toolchain in which the place has changed is refused.
type edit struct {
	file string
	// anchor is a regular expression, and replacement may refer to what it matched as $0.
	anchor, replacement string
}

// first puts statements at the start of a function, whose name is given as a regular expression.
func first(file, function, statements string) edit {
	return edit{file, `(?m)^func ` + function + `\(.*\{$`, "$0 " + statements + ";"}
}

// importRuntime is for a file whose other edits use the package.
func importRuntime(file string) edit {
	return edit{file, `(?m)^package \w+$`, `$0; import simruntime "runtime"`}
}

// edits lists every change to the standard library. None adds a line, so stack traces keep their numbers.
func edits(arch string) []edit {
	syscalls := "syscall/zsyscall_linux_" + arch + ".go"
	return []edit{
		// One goroutine runs at a time, until it waits. When none can run, the step is over.
		{"runtime/proc.go", `beforeIdle\(now, pollUntil\)`, "simIdle()"},
		{"runtime/proc.go", `const haveSysmon = .*`, "const haveSysmon = false"},
		first("runtime/proc.go", "Gosched", "if simYield(sys.GetCallerPC()) { return }"),
		first("runtime/debug.go", "GOMAXPROCS", "n = 0"),
		first("runtime/debug.go", "SetDefaultGOMAXPROCS", "if simulated { return }"),
		first("runtime/debug.go", "NumCPU", "if simulated { return 1 }"),
		first("runtime/mgcpacer.go", "setGCPercent", "in = -1"),
		first("runtime/mgcscavenge.go", `\(s \*scavengerState\) wake`, "if simulated { return }"),

		// Every goroutine stays on the first thread. How many others would start is chance, and each takes memory, which
		// would move later objects, and so change the order of a map whose keys are pointers.
		first("runtime/proc.go", "LockOSThread", "if simulated { return }"),
		first("runtime/proc.go", "UnlockOSThread", "if simulated { return }"),
		first("runtime/proc.go", "lockOSThread", "if simulated { return }"),
		first("runtime/proc.go", "unlockOSThread", "if simulated { return }"),

		// All randomness comes from the seed. A thread that starts all the same must not draw from it.
		{"runtime/rand.go", `globalRand\.state\.Init\(\*seed\)`, "clear(seed[:]); $0"},
		first("runtime/rand.go", "rand", "if simulated { return simNext(&simRuntimeStream) }"),
		first("runtime/rand.go", "mrandinit", "rand := bootstrapRand"),
		{"runtime/select.go", `cheaprandn\(`, "randn("},
		importRuntime("math/rand/rand.go"),
		{"math/rand/rand.go", `int64\(runtime_rand\(\)`, "int64(simruntime.SimMathRandom()"},
		{"math/rand/rand.go", `return runtime_rand\(\)`, "return simruntime.SimMathRandom()"},
		importRuntime("math/rand/v2/rand.go"),
		{"math/rand/v2/rand.go", `return runtime_rand\(\)`, "return simruntime.SimMathRandom()"},
		importRuntime("crypto/internal/sysrand/rand.go"),
		first("crypto/internal/sysrand/rand.go", "Read", "if true { simruntime.SimCryptoRandom(b); return }"),

		// Signals come from simrun. SIGQUIT stays real, since it asks where a process is.
		{"runtime/sigqueue.go", `notewakeup\(&sig\.note\)`, "simSignalled = true"},
		{"runtime/sigqueue.go", `notetsleepg\(&sig\.note, -1\)`, "simAwaitSignal()"},
		{"runtime/sigqueue.go", `sig\.wanted\[s/32\]\n\s*w \|= 1 << \(s & 31\)`, "$0; if s == _SIGQUIT { return }"},

		// A process has a name and an ID of its own, and is alone on its machine.
		importRuntime("os/sys_linux.go"),
		first("os/sys_linux.go", "hostname", "if true { return simruntime.SimHostname(), nil }"),
		first("os/exec_unix.go", "findProcess", "if true { return newPIDProcess(pid), nil }"),
		importRuntime(syscalls),
		first(syscalls, "Getpid", "if true { return simruntime.SimPID() }"),
		first(syscalls, "Kill", "if pid != Getpid() { return ESRCH }; if true { simruntime.SimSignalSelf(int(sig)); return nil }"),
		importRuntime("syscall/exec_unix.go"),
		first("syscall/exec_unix.go", "forkExec", `simruntime.SimUnsupported("starts another process (" + argv0 + `+
			`"), which would run in real time; make that a server or a program of the scenario")`),

		// Sockets lead to simrun. They are Unix sockets, which have none of TCP's options.
		first("net/sock_posix.go", "socket", "if true { return simSocket(ctx, net, laddr, raddr) }"),
		first("net/fd_unix.go", `\(fd \*netFD\) accept`, "if true { return fd.simAccept() }"),
		first("syscall/syscall_linux.go", "Syscall6", "if trap == SYS_SETSOCKOPT && a2 == IPPROTO_TCP { return }"),
		first("net/lookup_unix.go", `\(r \*Resolver\) lookupHost`, "if true { return []string{simResolve(host).String()}, nil }"),
		first("net/lookup_unix.go", `\(r \*Resolver\) lookupIP`, "if true { return []IPAddr{{IP: simResolve(host)}}, nil }"),
		first("net/dnsclient_unix.go", `\(r \*Resolver\) lookup`,
			`if true { return dnsmessage.Parser{}, "", newDNSError(errNoSuchHost, name, "") }`),
	}
}
